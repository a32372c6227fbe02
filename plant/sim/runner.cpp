#include <algorithm>
#include <string>
#include <utility>

#include <liftbench/plant/sim/runner.hpp>

namespace liftbench::sim {

Runner::Runner(Simulator& simulator, Clock& clock)
    : simulator_{simulator}, clock_{clock}, now_{simulator.now()} {}

Runner::~Runner() {
    stop();
    if (thread_.joinable()) thread_.join();
}

Time Runner::now() const {
    const std::lock_guard lock{mutex_};
    return now_;
}

void Runner::post(Time time, std::function<void()> action) {
    const std::lock_guard lock{mutex_};
    if (time < now_) {
        throw ScheduledInThePast{"an event was posted for " + std::to_string(time.count()) +
                                 " ns, but the time is " + std::to_string(now_.count()) +
                                 " ns; post_after cannot be overtaken"};
    }
    enqueue(time, std::move(action));
}

void Runner::post_after(Duration delay, std::function<void()> action) {
    if (delay < Duration{0}) {
        throw ScheduledInThePast{"an event was posted with a negative delay, " +
                                 std::to_string(delay.count()) + " ns"};
    }
    const std::lock_guard lock{mutex_};
    const Time from = std::max(now_, clock_.now());
    enqueue(delay >= never - from ? never : from + delay, std::move(action));
}

void Runner::enqueue(Time time, std::function<void()> action) {
    if (time == never) return;
    const bool first = posted_.empty() || time < posted_.top().time;
    posted_.push({time, std::move(action)});
    if (first) changed_.notify_one();
}

void Runner::claim() {
    if (running_) throw AlreadyRunning{"the simulation is already running"};
    running_ = true;
}

void Runner::run_until(Time limit) {
    claim();
    try {
        loop(limit);
    } catch (...) {
        running_ = false;
        throw;
    }
    running_ = false;
}

void Runner::start() {
    claim();
    const std::lock_guard lock{mutex_};
    waits_for_posts_ = true;
    thread_ = std::thread{[this] {
        try {
            loop(never);
        } catch (...) {
            thrown_ = std::current_exception();
            stop();
        }
    }};
}

void Runner::join() {
    if (!thread_.joinable()) return;
    {
        const std::lock_guard lock{mutex_};
        waits_for_posts_ = false;
        changed_.notify_one();
    }
    thread_.join();
    running_ = false;
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void Runner::stop() {
    const std::lock_guard lock{mutex_};
    stopped_ = true;
    changed_.notify_one();
}

bool Runner::stopped() const {
    const std::lock_guard lock{mutex_};
    return stopped_;
}

void Runner::loop(Time limit) {
    constexpr Duration longest_sleep = std::chrono::hours{1};  // so that no deadline overflows
    std::unique_lock lock{mutex_};
    for (;;) {
        now_ = std::max(now_, simulator_.now());
        stopped_ = stopped_ || simulator_.stopped();
        const Time due =
            std::min(simulator_.next_due(), posted_.empty() ? never : posted_.top().time);
        if (stopped_ || (due > limit && now_ >= limit)) return;

        const Time next = std::min(due, limit);
        if (next == never) {
            if (!waits_for_posts_) return;
            changed_.wait(lock);
        } else if (const Duration sleep = clock_.approach(next); sleep > Duration{0}) {
            changed_.wait_for(lock, std::min(sleep, longest_sleep));
        } else {
            fire(next, lock);
        }
    }
}

/// Fires the alarms up to `time`, then one action.
void Runner::fire(Time time, std::unique_lock<std::mutex>& lock) {
    now_ = std::max(now_, time);
    lock.unlock();
    simulator_.run_until(time);
    lock.lock();
    if (stopped_ || simulator_.stopped() || posted_.empty() || posted_.top().time > time) return;
    {
        const Posted due = posted_.pop();  // its destructor too is the user's code
        lock.unlock();
        due.action();
    }
    lock.lock();
}

}  // namespace liftbench::sim
