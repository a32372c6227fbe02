#pragma once

#include <cstdint>
#include <vector>

#include <liftbench/bench/hunt/state_tracker.hpp>
#include <liftbench/bench/hunt/trial.hpp>
#include <liftbench/bench/run/observer.hpp>

namespace liftbench::bench::hunt {

/// Refuses the actions that would blame good firmware, such as a load that appears in a moving car.
/// It judges by the plant as it is, so its word also holds for a trial that was changed.
class ActionFilter {
public:
    ActionFilter(const Envelope& envelope, const plant::Lift& lift, const LiftStateTracker& tracker)
        : envelope_{envelope}, lift_{lift}, tracker_{tracker} {}

    void follow(const Progress& progress);

    /// Whether it may be done at its time, which is now.
    bool allows(const Action& action) const;
    void note(const Action& action);

    /// Whether a load could still go in or out.
    bool doorway_open() const;
    void set_laden(bool laden) { laden_ = laden; }

    /// Forgets the actions that are over, and gives the states `failure` and `recovery`.
    Moments settle(Time now);
    const std::vector<Action>& active() const { return active_; }

    /// Those who have come and are not yet delivered.
    std::size_t people() const { return people_; }

private:
    bool has_room_for(const Action& action) const;

    const Envelope& envelope_;
    const plant::Lift& lift_;
    const LiftStateTracker& tracker_;
    std::vector<Action> active_;
    std::optional<Time> failures_end_;
    std::size_t people_ = 0;
    std::size_t delivered_ = 0;
    Time served_at_{0};  // when somebody was last delivered, or nobody waited
    bool laden_ = false;
};

}  // namespace liftbench::bench::hunt
