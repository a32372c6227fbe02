#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include <liftbench/plant/sim/clock.hpp>
#include <liftbench/plant/sim/event_queue.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::sim {

class AlreadyRunning : public Error {
public:
    using Error::Error;
};

/// Runs a Simulator by a Clock, on the caller's thread or in the background, and sleeps while
/// nothing is due. Other threads reach the plant only by posting actions to it.
///
/// The runner's time is that of what fired last, and trails a real clock. Only what lies before
/// it is the past: an action that the clock alone has passed is late, and fires at once. So
/// everything fires in order, and sees the time that it was due, however late the machine is.
///
/// Any thread may call `now`, `post`, `post_after`, `stop` and `stopped`, as may actions and
/// alarms. The rest is for the thread that owns the runner.
class Runner {
public:
    /// `simulator` and `clock` must outlive the runner, and the plant must outlive the background
    /// thread.
    Runner(Simulator& simulator, Clock& clock);
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;

    /// Stops, and waits for the background thread. Only `join` reports that thread's exception.
    ~Runner();

    Time now() const;

    /// At `time`, `action` follows the alarms of that instant and the actions posted before it.
    /// One for `never` is dropped. Throws ScheduledInThePast.
    void post(Time time, std::function<void()> action);

    /// Posts an action after a delay that counts from the clock's time. Unlike reading the clock
    /// and then calling `post`, it cannot be overtaken by a running simulation, so it throws only
    /// for a negative delay.
    void post_after(Duration delay, std::function<void()> action);

    /// As Simulator::run_until, but waits for the clock: to `limit`, or with `never` until nothing
    /// is left. An exception from an action or alarm passes through. Throws AlreadyRunning.
    void run_until(Time limit);

    /// Runs on a thread of its own, which waits for posts when nothing is left. An exception from
    /// an action or alarm stops the runner, and is kept for `join`. Throws AlreadyRunning.
    void start();

    /// Ends the background thread once nothing is left or the runner is stopped, and throws what
    /// an action or alarm threw there.
    void join();

    /// Stops the runner for good: nothing fires after the current action, or the alarms of the
    /// current instant. Simulator::stop, called by an action or alarm, does the same.
    void stop();
    bool stopped() const;

private:
    struct Posted {
        Time time;
        std::function<void()> action;
    };

    void enqueue(Time time, std::function<void()> action);
    void claim();
    void loop(Time limit);
    void fire(Time time, std::unique_lock<std::mutex>& lock);

    Simulator& simulator_;
    Clock& clock_;
    bool running_ = false;
    std::thread thread_;
    std::exception_ptr thrown_;

    mutable std::mutex mutex_;  // guards what follows
    std::condition_variable changed_;
    EventQueue<Posted, Time Posted::*> posted_{&Posted::time};
    Time now_;
    bool waits_for_posts_ = false;
    bool stopped_ = false;
};

}  // namespace liftbench::sim
