#include <algorithm>
#include <utility>

#include <liftbench/bench/bus/latency_meter.hpp>

namespace liftbench::bench {
namespace {

std::uint32_t frames_lost_by(const Endpoint& sender) {
    const SendLosses losses = sender.losses();
    return losses.replaced + losses.overflowed;
}

}  // namespace

void LatencyMeter::handed_over(const Endpoint& sender, FrameId id, Time now) {
    settle_latest();
    Lane* lane = find(id);
    if (lane == nullptr) lane = open_lane(id);
    if (lane == nullptr) return;
    if (std::exchange(lane->era, era_) != era_ && !lane->waiting.empty()) lane->waiting.clear();
    lane->waiting.emplace_back(&sender, now);
    note_latest(*lane, sender);
}

inline LatencyMeter::Lane* LatencyMeter::find(FrameId id) {
    const std::uint32_t slot = slots_.find(id);
    return slot == IdSlots::none ? nullptr : lanes_[slot - 1].get();
}

[[gnu::noinline]] LatencyMeter::Lane* LatencyMeter::open_lane(FrameId id) {
    if (lanes_.size() == most_ids) return nullptr;
    slots_.add(id);
    return lanes_
        .emplace_back(std::make_unique<Lane>(Lane{{id}, std::pmr::deque<Waiting>{&blocks_}}))
        .get();
}

void LatencyMeter::handed_back(const Endpoint& sender, FrameId id) {
    settle_latest();
    Lane* lane = find(id);
    if (lane != nullptr && !lane->waiting.empty() && lane->waiting.back().sender == &sender)
        note_latest(*lane, sender);
}

void LatencyMeter::note_latest(Lane& lane, const Endpoint& sender) {
    latest_ = &lane;
    losses_before_latest_ = frames_lost_by(sender);
}

// If the latest frame was refused, or it and another became one, its sender's queue did not grow.
inline void LatencyMeter::settle_latest() {
    Lane* lane = std::exchange(latest_, nullptr);
    if (lane != nullptr && frames_lost_by(*lane->waiting.back().sender) != losses_before_latest_)
        lane->waiting.pop_back();
}

void LatencyMeter::ended(const Endpoint& sender, FrameId id, Time now) {
    settle_latest();
    Lane* const found = find(id);
    if (found == nullptr || found->era != era_ || found->waiting.empty()) return;
    Lane& lane = *found;
    Duration took = now - lane.waiting.front().since;
    if (lane.waiting.front().sender == &sender) {
        // A lone frame leaves by the back, so that the next finds its place still in the cache.
        lane.waiting.size() == 1 ? lane.waiting.pop_back() : lane.waiting.pop_front();
    } else {
        const auto oldest = std::ranges::find(lane.waiting, &sender, &Waiting::sender);
        if (oldest == lane.waiting.end()) return;
        took = now - oldest->since;
        lane.waiting.erase(oldest);
    }
    ++lane.figures.frames;
    lane.figures.total += took;
    if (took <= lane.figures.worst) return;
    lane.figures.worst = took;
    lane.figures.worst_at = now - origin_;
}

void LatencyMeter::forget(const Endpoint& sender) {
    settle_latest();
    for (const auto& lane : lanes_)
        std::erase_if(lane->waiting, [&](const Waiting& frame) { return frame.sender == &sender; });
}

void LatencyMeter::restart(Time now) {
    origin_ = now;
    for (const auto& lane : lanes_) lane->figures = {lane->figures.id};
}

std::vector<Latency> LatencyMeter::latencies() const {
    std::vector<Latency> all;
    for (const auto& lane : lanes_) {
        if (lane->figures.frames > 0) all.push_back(lane->figures);
    }
    std::ranges::sort(all, {}, [](const Latency& each) { return each.id.arbitration_key(); });
    return all;
}

}  // namespace liftbench::bench
