#include <liftbench/bench/bus/delay_line.hpp>

namespace liftbench::bench {

DelayLine::DelayLine(sim::Simulator& simulator)
    : simulator_{simulator}, alarm_{simulator, sim::Phase::nodes, [this] { wake(); }} {}

bool DelayLine::hold(Endpoint& sender, const Frame& frame) {
    Duration by{0};
    for (Delay* delay : delays_) {
        if (!delay->ids.contains(frame.id)) continue;
        by += delay->by;
        ++delay->held;
    }
    const Key key{&sender, frame.id.raw()};
    if (by == Duration{0} && !lanes_.contains(key)) return false;
    if (held_ == capacity) {
        ++overflowed_;
        return true;
    }
    const auto [lane, is_new] = lanes_.try_emplace(key);
    lane->second.frames.push_back({simulator_.now() + by, frame});
    ++held_;
    if (is_new) advance(lane);
    return true;
}

void DelayLine::sent(Endpoint& sender, FrameId id) {
    const auto lane = lanes_.find({&sender, id.raw()});
    if (lane != lanes_.end() && std::exchange(lane->second.awaits_bus, false)) advance(lane);
}

void DelayLine::forget(const Endpoint& sender) {
    std::erase_if(sleepers_, [&](const auto& entry) { return entry.second.first == &sender; });
    std::erase_if(lanes_, [&](const auto& entry) {
        if (entry.first.first != &sender) return false;
        held_ -= entry.second.frames.size();
        return true;
    });
}

// Afterwards the lane sleeps, awaits the bus, or is gone.
void DelayLine::advance(Lanes::iterator lane) {
    auto& [frames, awaits_bus] = lane->second;
    while (!frames.empty()) {
        const Held first = frames.front();
        if (first.due > simulator_.now()) {
            sleepers_.emplace(first.due, lane->first);
            alarm_.set_no_later_than(first.due);
            return;
        }
        frames.pop_front();
        --held_;
        awaits_bus = lane->first.first->queue(first.frame, Trigger::event);
        if (awaits_bus) return;
    }
    lanes_.erase(lane);
}

void DelayLine::wake() {
    while (!sleepers_.empty() && sleepers_.begin()->first <= simulator_.now())
        advance(lanes_.find(sleepers_.extract(sleepers_.begin()).mapped()));
    if (!sleepers_.empty()) alarm_.set(sleepers_.begin()->first);
}

}  // namespace liftbench::bench
