#pragma once

#include <optional>
#include <vector>

#include <liftbench/bench/hunt/hunt_model.hpp>
#include <liftbench/bench/rig/observer.hpp>

namespace liftbench::bench::hunt {

/// Refuses the actions that would blame good firmware, such as too many failures at once. It judges
/// by the plant as it is, so its word also holds for a trial that was changed.
class ActionFilter {
public:
    ActionFilter(const HuntContext& context, const StateTracker& tracker)
        : envelope_{context.envelope}, model_{*context.model}, tracker_{tracker} {}

    void follow(const Progress& progress);
    /// Whether it may be done at its time, which is now.
    bool allows(const Action& action) const;
    void note(const Action& action);
    /// Whether an action that waits for its end is under way.
    void set_waiting(bool waiting) { waiting_ = waiting; }
    /// Forgets the actions that are over, and gives the states `failure` and `recovery`.
    States settle(Time now);

    const std::vector<Action>& active() const { return active_; }
    /// Those that have come and are not yet done.
    std::size_t jobs() const { return jobs_; }

private:
    bool has_room_for(const Action& action) const;

    const Envelope& envelope_;
    const HuntModel& model_;
    const StateTracker& tracker_;
    std::vector<Action> active_;
    std::optional<Time> failures_end_;
    std::size_t jobs_ = 0;
    std::size_t done_ = 0;
    Time served_at_{0};  // when a job was last done, or none waited
    bool waiting_ = false;
};

}  // namespace liftbench::bench::hunt
