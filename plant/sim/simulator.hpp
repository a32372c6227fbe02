#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <liftbench/plant/sim/error.hpp>
#include <liftbench/plant/sim/event_queue.hpp>
#include <liftbench/plant/sim/time.hpp>

namespace liftbench::sim {

/// What goes first among the events of one instant.
enum class Phase : std::uint8_t { plant, delivery, nodes, arbitration, monitors };

class ScheduledInThePast : public Error {
public:
    using Error::Error;
};

class Alarm;

/// Fires alarms in order of time, then phase, then source, then when they were set. It has no
/// clock of its own: whoever calls `run_until` decides how fast time passes.
class Simulator {
public:
    Simulator() = default;
    Simulator(const Simulator&) = delete;
    Simulator& operator=(const Simulator&) = delete;

    Time now() const { return now_; }

    /// When the next alarm is due, or `never`.
    Time next_due() const;

    /// Fires all that is due up to and including `limit`, and leaves the time there. With `never`
    /// it runs until nothing is set. Returns early once `stop` was called.
    void run_until(Time limit);

    /// Nothing fires after the alarm that is firing now.
    void stop() { stopped_ = true; }
    bool stopped() const { return stopped_; }

private:
    friend class Alarm;

    void add(Alarm& alarm);
    void remove(Alarm& alarm);
    void push(Alarm& alarm);
    void rise(Alarm& alarm, std::size_t place);
    void close_gap(std::size_t place);

    // Most alarms are set to be the very next, and never enter the heap.
    Alarm* next_ = nullptr;  // if any, it is due before all of `heap_`
    std::vector<Alarm*> heap_;
    std::uint64_t settings_ = 0;
    Time now_{0};
    bool stopped_ = false;
};

/// An action that is due at one time or at none. Setting it does not allocate once the queue has
/// grown. It must not outlive its simulator, nor be destroyed by its own action.
class Alarm {
public:
    Alarm(Simulator& simulator, Phase phase, std::function<void()> action,
          std::uint16_t source = 0);
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm();

    /// Replaces any earlier setting; `never` cancels. Throws ScheduledInThePast.
    void set(Time time);
    void set_after(Duration delay) {
        set(delay >= never - simulator_.now() ? never : simulator_.now() + delay);
    }
    void cancel() { set(never); }

    /// Brings the alarm forward to `time`, unless it is due before.
    void set_no_later_than(Time time) {
        if (time < due_) set(time);
    }

    Time due() const { return due_; }
    bool pending() const { return due_ != never; }

private:
    friend class Simulator;

    bool before(const Alarm& other) const {
        if (due_ != other.due_) return due_ < other.due_;
        return rank_ != other.rank_ ? rank_ < other.rank_ : setting_ < other.setting_;
    }

    Time due_ = never;
    std::uint32_t rank_;
    std::uint64_t setting_ = 0;
    std::size_t place_ = 0;  // the index in the heap
    Simulator& simulator_;
    std::function<void()> action_;
};

inline Time Simulator::next_due() const {
    if (next_ != nullptr) return next_->due_;
    return heap_.empty() ? never : heap_.front()->due_;
}

}  // namespace liftbench::sim
