#include <algorithm>
#include <string>

#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::sim {
namespace {

[[noreturn, gnu::noinline]] void refuse_the_past(Time time, Time now) {
    throw ScheduledInThePast{"an alarm was set for " + std::to_string(time.count()) +
                             " ns, but the time is " + std::to_string(now.count()) + " ns"};
}

}  // namespace

void Simulator::run_until(Time limit) {
    while (!stopped_) {
        Alarm* alarm = next_ != nullptr || heap_.empty() ? next_ : heap_.front();
        if (alarm == nullptr || alarm->due_ > limit) {
            if (limit != never) now_ = std::max(now_, limit);
            return;
        }
        if (std::exchange(next_, nullptr) == nullptr) close_gap(0);
        now_ = std::exchange(alarm->due_, never);
        alarm->action_();
    }
}

inline void Simulator::add(Alarm& alarm) {
    alarm.setting_ = ++settings_;
    if (next_ != nullptr) return push(alarm.before(*next_) ? *std::exchange(next_, &alarm) : alarm);
    if (!heap_.empty() && !alarm.before(*heap_.front())) return push(alarm);
    next_ = &alarm;
}

[[gnu::noinline]] void Simulator::remove(Alarm& alarm) {
    if (&alarm == next_) {
        next_ = nullptr;
    } else {
        close_gap(alarm.place_);
    }
}

[[gnu::noinline]] void Simulator::push(Alarm& alarm) {
    heap_.push_back(&alarm);
    rise(alarm, heap_.size() - 1);
}

inline void Simulator::rise(Alarm& alarm, std::size_t place) {
    Alarm** const heap = heap_.data();
    while (place > 0) {
        const std::size_t parent = (place - 1) / 2;
        if (!alarm.before(*heap[parent])) break;
        heap[place] = heap[parent];
        heap[place]->place_ = place;
        place = parent;
    }
    heap[place] = &alarm;
    alarm.place_ = place;
}

// The gap sinks to the bottom, where the last alarm, which is seldom early, fills it.
inline void Simulator::close_gap(std::size_t place) {
    Alarm** const heap = heap_.data();
    Alarm& last = *heap_.back();
    heap_.pop_back();
    const std::size_t size = heap_.size();
    if (place == size) return;
    for (std::size_t child = 2 * place + 1; child < size; child = 2 * place + 1) {
        if (child + 1 < size && heap[child + 1]->before(*heap[child])) ++child;
        heap[place] = heap[child];
        heap[place]->place_ = place;
        place = child;
    }
    rise(last, place);
}

Alarm::Alarm(Simulator& simulator, Phase phase, std::function<void()> action, std::uint16_t source)
    : rank_{static_cast<std::uint32_t>(phase) << 16 | source},
      simulator_{simulator},
      action_{std::move(action)} {}

Alarm::~Alarm() {
    if (pending()) simulator_.remove(*this);
}

void Alarm::set(Time time) {
    if (time == due_) return;
    if (time < simulator_.now_) refuse_the_past(time, simulator_.now_);
    if (pending()) simulator_.remove(*this);
    due_ = time;
    if (time != never) simulator_.add(*this);
}

}  // namespace liftbench::sim
