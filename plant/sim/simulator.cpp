#include <string>

#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::sim {

Time Simulator::next_due() {
    while (!queue_.empty()) {
        const Event& next = queue_.top();
        if (next.generation == slots_[next.slot].generation) return next.time;
        queue_.pop();
    }
    return never;
}

void Simulator::run_until(Time limit) {
    while (!stopped_) {
        const Time due = next_due();
        if (due > limit || due == never) {
            if (limit != never) now_ = std::max(now_, limit);
            return;
        }
        Alarm& alarm = *slots_[queue_.pop().slot].alarm;
        now_ = due;
        alarm.due_ = never;
        alarm.action_();
    }
}

Alarm::Alarm(Simulator& simulator, Phase phase, std::function<void()> action, std::uint16_t source)
    : simulator_{simulator},
      action_{std::move(action)},
      rank_{static_cast<std::uint32_t>(phase) << 16 | source},
      slot_{static_cast<std::uint32_t>(simulator.slots_.size())} {
    if (simulator.free_slots_.empty()) {
        simulator.slots_.emplace_back();
    } else {
        slot_ = simulator.free_slots_.back();
        simulator.free_slots_.pop_back();
    }
    simulator.slots_[slot_].alarm = this;
}

Alarm::~Alarm() {
    ++simulator_.slots_[slot_].generation;
    simulator_.free_slots_.push_back(slot_);
}

void Alarm::set(Time time) {
    if (time == due_) return;
    if (time < simulator_.now_) {
        throw ScheduledInThePast{"an alarm was set for " + std::to_string(time.count()) +
                                 " ns, but the time is " + std::to_string(simulator_.now_.count()) +
                                 " ns"};
    }
    due_ = time;
    const std::uint64_t generation = ++simulator_.slots_[slot_].generation;
    if (time != never) simulator_.queue_.push({time, rank_, slot_, generation});
}

}  // namespace liftbench::sim
