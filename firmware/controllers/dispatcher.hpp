#pragma once

#include <array>
#include <optional>

#include <liftbench/firmware/controllers/calls.hpp>
#include <liftbench/firmware/controllers/sensors.hpp>

namespace liftbench::firmware {

/// Collective control: sweeps one way while calls lie that way, stops for car calls and for hall
/// calls in that direction, then turns. A full car passes hall calls, and comes back for them.
class Dispatcher final : public Controller {
public:
    static constexpr Duration period = 50ms;

    explicit Dispatcher(Runtime& runtime);
    void step() override;

private:
    enum class State : std::uint8_t {
        starting,
        travelling,  ///< the stop may still change
        committed,   ///< too near to the stop to change it
        standing,
    };

    State next_state();
    State resume();
    State travel();
    State stand();

    void plan_stop(Floor floor);
    std::optional<Floor> next_stop() const;
    Floor first_floor_in_reach() const;
    bool can_stop_at(Floor floor) const;
    bool arrived() const;

    void name_doors();
    bool wants_door(Button button) const;
    bool has_turn(Hallway hallway) const;
    Direction direction_after(Direction arriving) const;
    bool full() const;

    Runtime& runtime_;
    const Layout& layout_;
    const Ratings& ratings_;
    Duration reaction_time_;
    Calls calls_;
    Hoistway hoistway_;
    Doors doors_;
    Scale scale_;
    Mailbox<DriveSpeed> speed_;
    Outbox<DesiredFloor> desired_;

    State state_ = State::starting;
    Direction heading_ = Direction::stop;
    std::optional<Floor> origin_;
    Time recalled_at_ = never;  ///< when the drive will have heard from this start
    bool resuming_ = false;
    Time called_until_{0};  ///< when a call last lay ahead

    // The stop that DesiredFloor names.
    Floor floor_;
    std::array<bool, 2> named_{};
    Direction announced_ = Direction::stop;

    // The visit to that stop.
    std::array<std::array<std::uint8_t, 3>, 2> openings_{};  // by hallway and kind of call
    Time busy_until_{0};

    // A floor that has overloaded the car, and whose doors therefore take turns.
    std::optional<Floor> crowded_;
    Hallway first_door_ = Hallway::front;
};

}  // namespace liftbench::firmware
