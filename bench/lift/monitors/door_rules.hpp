#pragma once

#include <array>

#include <liftbench/bench/lift/monitors/call_tracker.hpp>
#include <liftbench/bench/rig/findings.hpp>

namespace liftbench::bench {

/// The monitors `open-without-call` and `nudge-after-reversal`.
class DoorRules final : private plant::LiftListener {
public:
    DoorRules(plant::Lift& lift, const CallTracker& calls, Findings& findings);

private:
    struct DoorState {
        ConditionTimer reversal;
        bool reversed_at_stop = false;
        std::array<bool, 2> nudging{};
    };

    void door_opened(Hallway hallway) override;
    void leaf_changed(Hallway hallway, Side side) override;
    void load_changed() override { overload_.set(lift_.overloaded(), lift_.now()); }
    void trip_started(Direction direction) override;

    plant::Lift& lift_;
    const CallTracker& calls_;
    Findings& findings_;
    ConditionTimer overload_;
    Time last_trip_{0};  // when the last trip started
    std::array<DoorState, 2> doors_;
};

}  // namespace liftbench::bench
