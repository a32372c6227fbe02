#include <algorithm>
#include <bit>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>

namespace liftbench::bench {
namespace {

constexpr int cache_bits = 12;

std::size_t cache_slot(const Frame& frame) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed =
        std::bit_cast<std::uint64_t>(frame.data) * golden_ratio + frame.id.raw();
    return mixed * golden_ratio >> (64 - cache_bits);
}

}  // namespace

Bus::Bus(sim::Simulator& simulator, std::uint32_t bitrate)
    : simulator_{simulator},
      bitrate_{bitrate},
      times_(std::size_t{1} << cache_bits),
      arbitration_{simulator, sim::Phase::arbitration, [this] { arbitrate(); }},
      end_of_frame_{simulator, sim::Phase::delivery, [this] { end_frame(); }} {}

EndpointIndex Bus::connect(Endpoint& endpoint) {
    endpoints_.push_back(&endpoint);
    endpoint.attach(*this);
    request_arbitration();
    return endpoints_.size() - 1;
}

BusTotals Bus::totals() const {
    BusTotals totals = totals_;
    totals.replaced = losses().replaced - earlier_losses_.replaced;
    totals.overflowed = losses().overflowed - earlier_losses_.overflowed;
    return totals;
}

void Bus::reset_totals() {
    totals_ = {};
    earlier_losses_ = losses();
}

SendLosses Bus::losses() const {
    SendLosses sum;
    for (const Endpoint* endpoint : endpoints_) {
        sum.replaced += endpoint->losses().replaced;
        sum.overflowed += endpoint->losses().overflowed;
    }
    return sum;
}

void Bus::request_arbitration() {
    if (!busy_) arbitration_.set_no_later_than(simulator_.now());
}

void Bus::arbitrate() {
    const Frame* best = nullptr;
    std::uint32_t best_key = 0;
    for (EndpointIndex i = 0; i < endpoints_.size(); ++i) {
        const Frame* offer = endpoints_[i]->offer();
        if (offer == nullptr) continue;
        const std::uint32_t key = offer->id.arbitration_key();
        if ((best != nullptr && key >= best_key) || held(i, *offer)) continue;
        best = offer;
        best_key = key;
        sender_ = i;
    }
    if (best == nullptr) return;
    busy_ = true;
    on_wire_ = {*best, frame_time(*best)};
    arbitration_.cancel();
    end_of_frame_.set_after(on_wire_.time);
    endpoints_[sender_]->send_started();
}

bool Bus::held(EndpointIndex sender, const Frame& frame) {
    Time until{0};
    for (BusRule* rule : rules_) until = std::max(until, rule->hold_until(sender, frame));
    if (until <= simulator_.now()) return false;
    arbitration_.set_no_later_than(until);
    return true;
}

void Bus::end_frame() {
    const Frame& frame = on_wire_.frame;
    Fate fate = Fate::delivered;
    for (BusRule* rule : rules_) fate = std::max(fate, rule->fate(sender_, frame));
    ++totals_.frames;
    totals_.dropped += fate == Fate::dropped ? 1 : 0;
    totals_.busy += on_wire_.time;
    for (BusWatcher* watcher : watchers_) watcher->frame_ended(sender_, frame, fate);

    Endpoint* const sender = endpoints_[sender_];
    sender->send_ended(fate == Fate::destroyed ? SendResult::failed : SendResult::sent);
    if (fate == Fate::delivered) {
        for (Endpoint* endpoint : endpoints_) {
            if (endpoint != sender) endpoint->receive(frame);
        }
    }
    busy_ = false;
    request_arbitration();
}

Duration Bus::frame_time(const Frame& frame) {
    Timed& cached = times_[cache_slot(frame)];
    if (cached.frame != frame) cached = {frame, bit_times(frame_bits(frame), bitrate_)};
    return cached.time;
}

}  // namespace liftbench::bench
