#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::bench {

/// Drives a simulator by the monotonic clock. On waking it drains every watched descriptor, and
/// then catches up, skipping nothing.
class Pacer {
public:
    /// Told, before each instant is simulated, how late that is.
    using OnInstant = std::function<void(Time due, Duration lateness)>;

    explicit Pacer(sim::Simulator& simulator);
    Pacer(const Pacer&) = delete;
    Pacer& operator=(const Pacer&) = delete;
    ~Pacer();

    /// Calls `drain` whenever the descriptor can be read. It must stay open while `run` runs.
    void watch(int descriptor, std::function<void()> drain);

    /// The real time, on the simulator's scale.
    Time now() const;

    /// A kernel's time stamp, which is by the wall clock, on the simulator's scale.
    Time from_stamp(std::chrono::system_clock::time_point stamp) const;

    /// Until the simulator is stopped.
    void run(const OnInstant& on_instant);

private:
    struct Loop;

    sim::Simulator& simulator_;
    std::chrono::steady_clock::time_point epoch_;
    std::unique_ptr<Loop> loop_;
};

}  // namespace liftbench::bench
