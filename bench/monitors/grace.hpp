#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <liftbench/bench/faults/fault.hpp>

namespace liftbench::bench {

/// The injected faults, and what monitors must forgive because of them. There is grace during a
/// failure and for a while after. Single drops, delays, clock drift, lateness and a failed fan are
/// no failures: firmware can keep every rule through them.
class Grace {
public:
    explicit Grace(std::function<Time()> clock) : clock_{std::move(clock)} {}

    void begin(const Fault& fault);
    void end(const Fault& fault, Duration lingering);

    /// Called after each `begin` and `end`.
    void on_change(std::function<void()> callback) { callbacks_.push_back(std::move(callback)); }

    bool holds() const { return held_within(Duration{0}); }
    bool held_within(Duration last) const;

    /// Whether there is grace for a failure of this very node.
    bool covers(std::size_t node) const;
    bool suffers(std::size_t node, Fault::Kind kind) const;

    /// In parts per million. Drifts add up, to at most `Fault::most_drift_ppm` either way.
    std::int32_t clock_drift(std::size_t node) const;

    /// Whether a failure is under way that will end.
    bool repair_awaited() const;
    const Fault* endless_failure() const;

private:
    std::function<Time()> clock_;
    std::vector<const Fault*> active_;
    std::optional<Time> until_;  // for the failures that have ended
    std::map<std::size_t, Time> node_until_;
    std::vector<std::function<void()>> callbacks_;
};

}  // namespace liftbench::bench
