#pragma once

#include <functional>
#include <optional>

#include <liftbench/bench/spec/plant_model.hpp>
#include <liftbench/can_db/lift/message_set.hpp>
#include <liftbench/plant/lift/lift.hpp>
#include <liftbench/plant/people/passenger_state.hpp>

namespace liftbench::bench {

/// The lift in recordings: samples of its state, and its passengers' moves.
class LiftRecords final : public PlantRecords {
public:
    /// A sample of the lift's true state.
    struct State {
        double position_m = 0;
        double velocity_m_s = 0;
        double load_lb = 0;
        bool brake = false;
        std::array<double, 4> leaves{};  ///< front left, front right, back left, back right
    };

    /// Someone arrives, steps in or steps out.
    struct Move {
        /// The values are those of recording.proto.
        enum class Stage : std::uint8_t { waiting, in_car, delivered, astray };

        std::uint32_t number = 0;
        Stage stage = Stage::waiting;
        Landing at;
        Landing to;
        bool arrives = false;
    };

    static PlantEvent event_of(const State& state);
    static PlantEvent event_of(const Move& move);
    /// Unpacks a sample or a move. Each gives nothing for an event of the other kind.
    static std::optional<State> state_in(const PlantEvent& event);
    static std::optional<Move> move_in(const PlantEvent& event);

    explicit LiftRecords(const plant::Building& building) : building_{building} {}

    void describe(recording::Header& header) const override;
    void store(const PlantEvent& event, recording::Event& stored) const override;
    std::optional<PlantEvent> restore(const recording::Event& stored) const override;
    std::optional<MessageInfo> absent_message(FrameId id) const override {
        return catalogue_message(id);
    }
    Shown show(const PlantEvent& event) const override;
    void add_members(const PlantEvent& event, Json& object) const override;
    void describe_drawing(Json& object) const override;
    std::optional<std::string> sample_line(Time time, const PlantEvent& event) const override;

private:
    const plant::Building& building_;
};

/// As much of a building as its firmware was told. Throws DamagedRecord.
plant::Building recorded_building(const recording::Header& header);

/// The figures that a recording's header and a process node's configuration both have.
template <typename Stored>
void store_ratings(const plant::Building& building, Stored& out) {
    const Ratings ratings = building.ratings();
    out.set_floors(building.layout.floors);
    out.set_floor_height_mm(building.layout.floor_height_mm);
    out.set_fast_mm_s(ratings.fast_mm_s);
    out.set_slow_mm_s(ratings.slow_mm_s);
    out.set_level_mm_s(ratings.level_mm_s);
    out.set_acceleration_mm_s2(ratings.acceleration_mm_s2);
    out.set_jerk_mm_s3(ratings.jerk_mm_s3);
    out.set_floor_zone_mm(ratings.floor_zone_mm);
    out.set_mark_spacing_mm(ratings.mark_spacing_mm);
    out.set_capacity_tenth_lb(ratings.capacity_tenth_lb);
    out.set_levelling(ratings.levelling);
    out.set_instant_stop(ratings.instant_stop);
}

}  // namespace liftbench::bench
