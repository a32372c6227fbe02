#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/descriptor.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::bench {

/// Drives a simulator by the monotonic clock, sleeping until absolute deadlines. On waking it
/// drains every watched descriptor, and then catches up, skipping nothing. It does not allocate.
class Pacer {
public:
    /// Called before each instant is simulated, with how late the instant is.
    using OnInstant = std::function<void(Time due, Duration lateness)>;

    /// While the pacer catches up, output waits no longer than this and one instant.
    static constexpr Duration longest_hold = std::chrono::microseconds{100};

    explicit Pacer(sim::Simulator& simulator);
    Pacer(const Pacer&) = delete;
    Pacer& operator=(const Pacer&) = delete;

    /// Calls `drain` whenever the descriptor can be read, and `flush` whenever output must go. The
    /// descriptor must stay open while `run` runs.
    void watch(int descriptor, std::function<void()> drain, std::function<void()> flush);

    /// Whether output may be held back, to be written in one call by the next `flush`.
    bool will_flush() const { return will_flush_; }

    /// The real time, on the simulator's scale.
    Time now() const;

    /// A kernel's time stamp, which is by the wall clock, on the simulator's scale.
    Time from_stamp(std::chrono::system_clock::time_point stamp) const;

    /// Runs until the simulator is stopped.
    void run(const OnInstant& on_instant);

private:
    struct Watch {
        std::function<void()> drain;
        std::function<void()> flush;
    };

    void listen(int descriptor, std::size_t number);
    void set_timer(Time deadline);
    Time await(Time deadline);
    void catch_up(Time limit, const OnInstant& on_instant);
    void flush();

    sim::Simulator& simulator_;
    std::chrono::steady_clock::time_point epoch_;
    Descriptor poller_;
    Descriptor timer_;
    Time timer_due_ = Time::min();
    std::vector<Watch> watches_;
    bool will_flush_ = false;
};

}  // namespace liftbench::bench
