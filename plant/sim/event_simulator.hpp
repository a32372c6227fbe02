#pragma once

#include <functional>
#include <list>
#include <memory>
#include <utility>

#include <liftbench/plant/sim/runner.hpp>

namespace liftbench::sim {

/// Fires events of your own type to listeners, as a clock reaches their timestamps. It is a
/// Runner with a Simulator of its own: see there for threads, lateness and errors.
template <typename Event>
class EventSimulator {
public:
    /// `timestamp` is asked once for each event, by the thread that posts it.
    EventSimulator(Clock& clock, std::function<Time(const Event&)> timestamp)
        : timestamp_{std::move(timestamp)}, runner_{alarms_, clock} {}

    /// Listeners hear each event, and the time that it was due, in the order in which they were
    /// added. While a background thread runs, only a listener may add one.
    void listen(std::function<void(const Event&, Time)> listener) {
        listeners_.push_back(std::move(listener));
    }

    /// For a plant of alarms that shares the events' time and thread.
    Simulator& alarms() { return alarms_; }

    /// Throws ScheduledInThePast.
    void post(Event event) {
        const Time time = timestamp_(event);
        runner_.post(time, firing(std::move(event)));
    }

    /// Posts an event after a delay that counts from the clock's time, whatever the event's
    /// timestamp.
    void post_after(Duration delay, Event event) {
        runner_.post_after(delay, firing(std::move(event)));
    }

    Time now() const { return runner_.now(); }
    void run_until(Time limit) { runner_.run_until(limit); }
    void start() { runner_.start(); }
    void join() { runner_.join(); }
    void stop() { runner_.stop(); }
    bool stopped() const { return runner_.stopped(); }

private:
    std::function<void()> firing(Event event) {
        // Shared, since std::function cannot hold an event that can only be moved.
        return [this, held = std::make_shared<const Event>(std::move(event))] {
            for (const auto& listener : listeners_) listener(*held, alarms_.now());
        };
    }

    std::function<Time(const Event&)> timestamp_;
    Simulator alarms_;
    std::list<std::function<void(const Event&, Time)>> listeners_;
    Runner runner_;  // last, so that its thread ends first
};

}  // namespace liftbench::sim
