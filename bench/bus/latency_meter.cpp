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
    IdRecord* record = find(id);
    if (record == nullptr) record = open_record(id);
    if (record == nullptr) return;
    if (std::exchange(record->era, era_) != era_ && !record->waiting.empty())
        record->waiting.clear();
    record->waiting.emplace_back(&sender, now);
    note_latest(*record, sender);
}

inline LatencyMeter::IdRecord* LatencyMeter::find(FrameId id) {
    const std::uint32_t slot = slots_.find(id);
    return slot == IdSlots::none ? nullptr : records_[slot - 1].get();
}

[[gnu::noinline]] LatencyMeter::IdRecord* LatencyMeter::open_record(FrameId id) {
    if (records_.size() == most_ids) return nullptr;
    slots_.add(id);
    return records_
        .emplace_back(
            std::make_unique<IdRecord>(IdRecord{{id}, std::pmr::deque<Waiting>{&blocks_}}))
        .get();
}

void LatencyMeter::handed_back(const Endpoint& sender, FrameId id) {
    settle_latest();
    IdRecord* record = find(id);
    if (record != nullptr && !record->waiting.empty() && record->waiting.back().sender == &sender)
        note_latest(*record, sender);
}

void LatencyMeter::note_latest(IdRecord& record, const Endpoint& sender) {
    latest_ = &record;
    losses_before_latest_ = frames_lost_by(sender);
}

// If the latest frame was refused, or it replaced a waiting frame, its sender's queue did not grow.
inline void LatencyMeter::settle_latest() {
    IdRecord* record = std::exchange(latest_, nullptr);
    if (record != nullptr &&
        frames_lost_by(*record->waiting.back().sender) != losses_before_latest_)
        record->waiting.pop_back();
}

void LatencyMeter::ended(const Endpoint& sender, FrameId id, Time now) {
    settle_latest();
    IdRecord* const found = find(id);
    if (found == nullptr || found->era != era_ || found->waiting.empty()) return;
    IdRecord& record = *found;
    Duration took = now - record.waiting.front().since;
    if (record.waiting.front().sender == &sender) {
        // A lone frame leaves by the back, so that the next finds its place still in the cache.
        record.waiting.size() == 1 ? record.waiting.pop_back() : record.waiting.pop_front();
    } else {
        const auto oldest = std::ranges::find(record.waiting, &sender, &Waiting::sender);
        if (oldest == record.waiting.end()) return;
        took = now - oldest->since;
        record.waiting.erase(oldest);
    }
    ++record.figures.frames;
    record.figures.total += took;
    if (took <= record.figures.worst) return;
    record.figures.worst = took;
    record.figures.worst_at = now - origin_;
}

void LatencyMeter::forget(const Endpoint& sender) {
    settle_latest();
    for (const auto& record : records_)
        std::erase_if(record->waiting,
                      [&](const Waiting& frame) { return frame.sender == &sender; });
}

void LatencyMeter::restart(Time now) {
    origin_ = now;
    for (const auto& record : records_) record->figures = {record->figures.id};
}

std::vector<Latency> LatencyMeter::latencies() const {
    std::vector<Latency> all;
    for (const auto& record : records_) {
        if (record->figures.frames > 0) all.push_back(record->figures);
    }
    std::ranges::sort(all, {}, [](const Latency& each) { return each.id.arbitration_key(); });
    return all;
}

}  // namespace liftbench::bench
