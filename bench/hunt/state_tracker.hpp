#pragma once

#include <array>
#include <cstdint>

#include <liftbench/bench/hunt/states.hpp>
#include <liftbench/bench/run/rig.hpp>

namespace liftbench::bench::hunt {

/// Tells the lift's states from the plant, the lamps and DesiredFloor. It changes nothing.
class LiftStateTracker final : private BusWatcher, private WireWatcher {
public:
    /// The commit point is told this long before the car would have to begin braking.
    static constexpr double commit_lead_s = 0.8;

    explicit LiftStateTracker(Rig& rig);

    /// The states that have begun since the last look. `others` hold too, by the caller's word.
    Moments look(Moments others);
    Moments states() const { return states_; }

    /// The states together with what the controllers say: the stop named, lanterns and calls.
    std::uint64_t situation() const;

    /// The floor that matters now: the one at the commit point, or else the nearest.
    Floor floor() const;
    int lamps_lit() const;

private:
    bool watches(FrameId id) const override;
    void frame_ended(EndpointIndex sender, const Frame& frame, Fate fate) override;
    void wire_changed(const Frame& value) override;

    Moments motion_states();
    Moments rest_states() const;
    Moments door_states(Hallway hallway) const;
    Moments load_states();
    bool passes_commit_point();

    const plant::Lift& lift_;
    const plant::Building& building_;
    DesiredFloor desired_;
    std::array<std::uint64_t, 6> lamps_{};  // by direction and hallway, with a bit for each floor
    bool new_call_ = false;
    bool opened_here_ = false;
    int last_in_reach_ = 0;
    Floor committing_;
    double load_ = 0;
    Moments states_ = 0;
};

}  // namespace liftbench::bench::hunt
