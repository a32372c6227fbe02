#include <liftbench/bench/bus/delay_line.hpp>
#include <liftbench/bench/bus/fd_endpoint.hpp>

namespace liftbench::bench {

DelayLine::DelayLine(sim::Simulator& simulator)
    : simulator_{simulator}, alarm_{simulator, sim::Phase::nodes, [this] { wake(); }} {}

bool DelayLine::hold(Endpoint& sender, const BusFrame& frame) {
    Duration by{0};
    for (Delay* delay : delays_) {
        if (!delay->ids.contains(frame.bus_id())) continue;
        by += delay->by;
        ++delay->held;
    }
    const Key key{&sender, frame.id.raw()};
    if (by == Duration{0} && !queues_.contains(key)) return false;
    if (held_ == capacity) {
        ++overflowed_;
        return true;
    }
    const auto [queue, is_new] = queues_.try_emplace(key);
    queue->second.frames.push_back({simulator_.now() + by, frame});
    ++held_;
    if (is_new) advance(queue);
    return true;
}

void DelayLine::sent(Endpoint& sender, FrameId id) {
    const auto queue = queues_.find({&sender, id.raw()});
    if (queue != queues_.end() && std::exchange(queue->second.awaits_bus, false)) advance(queue);
}

void DelayLine::forget(const Endpoint& sender) {
    std::erase_if(sleepers_, [&](const auto& entry) { return entry.second.first == &sender; });
    std::erase_if(queues_, [&](const auto& entry) {
        if (entry.first.first != &sender) return false;
        held_ -= entry.second.frames.size();
        return true;
    });
}

// Hands the queue's next due frame back to its sender. Afterwards the queue sleeps, awaits the bus,
// or is gone.
void DelayLine::advance(IdQueues::iterator queue) {
    auto& [frames, awaits_bus] = queue->second;
    while (!frames.empty()) {
        const Held first = frames.front();
        if (first.due > simulator_.now()) {
            sleepers_.emplace(first.due, queue->first);
            alarm_.set_no_later_than(first.due);
            return;
        }
        frames.pop_front();
        --held_;
        awaits_bus = queue_on(*queue->first.first, first.frame, Trigger::event);
        if (awaits_bus) return;
    }
    queues_.erase(queue);
}

void DelayLine::wake() {
    while (!sleepers_.empty() && sleepers_.begin()->first <= simulator_.now())
        advance(queues_.find(sleepers_.extract(sleepers_.begin()).mapped()));
    if (!sleepers_.empty()) alarm_.set(sleepers_.begin()->first);
}

}  // namespace liftbench::bench
