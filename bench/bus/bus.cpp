#include <algorithm>
#include <bit>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/bench/bus/latency_meter.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>

namespace liftbench::bench {
namespace {

constexpr int cache_bits = 12;

/// A route has a bit for this many endpoints or watchers. Any others are asked each time.
constexpr std::size_t route_bits = 64;

/// The bits below a bid that hold its endpoint's index.
constexpr int place_bits = 30;

/// The error flag and its delimiter. All endpoints see an error at once, so their flags coincide.
constexpr int error_frame_bits = 6 + 8;

/// Receivers notice a silent sender at the sixth equal bit.
constexpr int stuff_error_bits = 6;

std::size_t cache_slot(const Frame& frame) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed =
        std::bit_cast<std::uint64_t>(frame.data) * golden_ratio + frame.id.raw();
    return mixed * golden_ratio >> (64 - cache_bits);
}

template <typename Each, typename Wants>
std::uint64_t bits_of(const std::vector<Each*>& all, const Wants& wants) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < std::min(all.size(), route_bits); ++i)
        bits |= wants(*all[i]) ? std::uint64_t{1} << i : 0;
    return bits;
}

}  // namespace

Bus::Bus(sim::Simulator& simulator, std::uint32_t bitrate, const MessageSet* messages)
    : simulator_{simulator},
      bitrate_{bitrate},
      messages_{messages},
      routes_(std::size_t{1} << cache_bits),
      confinement_{simulator, bitrate, [this](const BusError& error) { tell_error(error); }},
      delays_{simulator},
      arbitration_{simulator, sim::Phase::arbitration, [this] { arbitrate(); }},
      end_of_frame_{simulator, sim::Phase::delivery, [this] { end_frame(); }},
      release_{simulator, sim::Phase::delivery, [this] { release(); }} {
    set_may_hold_back(false);
}

EndpointIndex Bus::connect(Endpoint& endpoint) {
    endpoints_.push_back(&endpoint);
    all_routed_ = endpoints_.size() <= route_bits;
    confinement_.add_endpoint();
    endpoint.attach(*this);
    wants_changed();
    request_arbitration();
    return endpoints_.size() - 1;
}

void Bus::watch(BusWatcher& watcher) {
    watchers_.push_back(&watcher);
    wants_changed();
}

void Bus::measure_with(LatencyMeter& meter) {
    meter_ = &meter;
    set_may_hold_back(true);
}

void Bus::begin_delay(Delay& delay) {
    delays_.begin(delay);
    delaying_ = true;
    set_may_hold_back(true);
}

void Bus::set_powered(EndpointIndex endpoint, bool powered) {
    delays_.forget(*endpoints_[endpoint]);
    if (meter_ != nullptr) meter_->forget(*endpoints_[endpoint]);
    confinement_.set_powered(endpoint, powered);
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
    SendLosses sum{.overflowed = delays_.overflowed()};
    for (const Endpoint* endpoint : endpoints_) {
        sum.replaced += endpoint->losses().replaced;
        sum.overflowed += endpoint->losses().overflowed;
    }
    return sum;
}

void Bus::request_arbitration() {
    if (busy_) return;
    arbitration_.set_no_later_than(simulator_.now());
    set_takes_requests(false);
}

inline void Bus::set_busy(bool busy) {
    busy_ = busy;
    set_takes_requests(!busy);
    if (arbitration_.pending()) arbitration_.cancel();
}

bool Bus::hold_back(Endpoint& sender, const Frame& frame) {
    if (meter_ != nullptr) meter_->handed_over(sender, frame.id, simulator_.now());
    if (!delaying_ || is_wire(frame.id)) return false;
    for (BusWatcher* watcher : watchers_) watcher->frame_queued(place_of(sender), frame);
    return delays_.hold(sender, frame);
}

EndpointIndex Bus::place_of(const Endpoint& endpoint) const {
    return static_cast<EndpointIndex>(std::ranges::find(endpoints_, &endpoint) -
                                      endpoints_.begin());
}

void Bus::carry_in(const Frame& frame) {
    const EndpointIndex sender = place_of(*physical_);
    const Route route = route_of(frame);
    const BusFrame on_bus = BusFrame::from(frame);
    const Fate fate = std::min(decide_fate(sender, on_bus), Fate::dropped);
    ++totals_.frames;
    totals_.dropped += fate == Fate::dropped ? 1 : 0;
    totals_.busy += route.time;
    owed_ += route.time;
    if (!busy_) {
        set_busy(true);
        release_.set_after(std::exchange(owed_, Duration{0}));
    }
    tell_watchers(sender, route, on_bus, fate);
    if (fate == Fate::delivered) deliver(sender, route);
}

inline Fate Bus::decide_fate(EndpointIndex sender, const BusFrame& frame) {
    Fate fate = Fate::delivered;
    if (rules_.empty() || is_wire(frame.id)) return fate;
    for (BusRule* rule : rules_) fate = std::max(fate, rule->fate(sender, frame));
    return fate;
}

void Bus::abort_send() {
    if (!end_of_frame_.pending()) return;
    totals_.busy += on_wire_.time - (end_of_frame_.due() - simulator_.now());
    end_of_frame_.cancel();
    begin_error_frame(stuff_error_bits + error_frame_bits + intermission_bits);
    confinement_.frame_cut_short(sender_);
}

inline bool Bus::find_winner() {
    // The lowest of these sums is the best bid, and among equal bids the first endpoint's.
    std::uint64_t best = UINT64_MAX;
    EndpointIndex place = 0;
    for (const Endpoint* endpoint : endpoints_)
        best = std::min(best, endpoint->bid() << place_bits | place++);
    if (best >> place_bits == Endpoint::ask_for_offer || confinement_.troubled())
        return find_winner_by_asking();
    if (best >> place_bits >= Endpoint::no_offer) return false;
    sender_ = best & ((std::uint64_t{1} << place_bits) - 1);
    return true;
}

[[gnu::noinline]] bool Bus::find_winner_by_asking() {
    Endpoint::Bid best = Endpoint::no_offer;
    for (EndpointIndex i = 0; i < endpoints_.size(); ++i) {
        const Frame* offer = endpoints_[i]->offer();
        if (offer == nullptr) continue;
        const Endpoint::Bid bid = Endpoint::bid_of(offer->id.arbitration_key());
        if (bid >= best || (confinement_.troubled() && !may_send(i))) continue;
        best = bid;
        sender_ = i;
    }
    return best != Endpoint::no_offer;
}

void Bus::arbitrate() {
    const bool troubled = confinement_.troubled();
    if (!find_winner()) {
        set_takes_requests(true);
        if (delaying_) fall_idle();
        // Any frame that the meter still waits for has been given up by its sender.
        if (meter_ != nullptr && !delaying_ && !troubled) meter_->forget_all();
        return;
    }
    set_busy(true);
    Endpoint& sender = *endpoints_[sender_];
    on_wire_ = route_of(*sender.offer());
    on_bus_.assign_classic(on_wire_.frame);
    end_of_frame_.set(simulator_.now() + on_wire_.time);
    if (troubled) confinement_.bus_taken();
    sender.send_started();
    if (physical_ == nullptr) return;
    early_fate_ = decide_fate(sender_, on_bus_);
    if (early_fate_ == Fate::delivered) physical_->receive(on_wire_.frame);
}

bool Bus::may_send(EndpointIndex endpoint) {
    const Time from = confinement_.may_send_from(endpoint);
    if (from <= simulator_.now()) return true;
    arbitration_.set_no_later_than(from);
    return false;
}

void Bus::fall_idle() {
    if (!delays_.idle()) return;
    delaying_ = false;
    set_may_hold_back(meter_ != nullptr);
    for (BusWatcher* watcher : watchers_) watcher->delays_over();
}

void Bus::end_frame() {
    const Frame& frame = on_wire_.frame;
    Endpoint& sender = *endpoints_[sender_];
    const Fate fate = physical_ != nullptr ? early_fate_ : decide_fate(sender_, on_bus_);
    totals_.busy += on_wire_.time;
    if (fate == Fate::destroyed) return destroy_frame();
    ++totals_.frames;
    totals_.dropped += fate == Fate::dropped ? 1 : 0;
    if (meter_ != nullptr) meter_->ended(sender, frame.id, simulator_.now());
    tell_watchers(sender_, on_wire_, on_bus_, fate);

    sender.send_ended(SendResult::sent);
    if (fate == Fate::delivered) deliver(sender_, on_wire_);
    if (confinement_.troubled()) confinement_.frame_sent(sender_);
    if (delaying_) delays_.sent(sender, frame.id);
    release();
}

void Bus::destroy_frame() {
    // The frame's own time included the intermission, which now follows the error frame.
    begin_error_frame(error_frame_bits);
    if (meter_ != nullptr) meter_->handed_back(*endpoints_[sender_], on_wire_.frame.id);
    endpoints_[sender_]->send_ended(SendResult::failed);
    confinement_.frame_destroyed(sender_);
}

// Whoever began to listen while the frame was on the wire is not in its route.
inline void Bus::tell_watchers(EndpointIndex sender, const Route& route, const BusFrame& frame,
                               Fate fate) {
    if (route.era != era_ || watchers_.size() > route_bits)
        return tell_all(sender, route, frame, fate);
    for (std::uint64_t bits = route.watchers; bits != 0; bits &= bits - 1) {
        BusWatcher& watcher = *watchers_[static_cast<unsigned>(std::countr_zero(bits))];
        watcher.frame_ended(sender, frame, fate);
    }
}

[[gnu::noinline]] void Bus::tell_all(EndpointIndex sender, const Route& route,
                                     const BusFrame& frame, Fate fate) {
    for (BusWatcher* watcher : watchers_) {
        if (watcher->watches(route.frame.id)) watcher->frame_ended(sender, frame, fate);
    }
}

inline void Bus::deliver(EndpointIndex sender, const Route& route) {
    if (!all_routed_ || confinement_.troubled() || physical_ != nullptr)
        return deliver_by_asking(sender, route.frame, 0);
    Endpoint* const* const endpoints = endpoints_.data();
    EndpointIndex next = 0;
    for (std::uint64_t bits = route.endpoints & ~(std::uint64_t{1} << sender); route.era == era_;
         bits &= bits - 1) {
        if (bits == 0) return;
        next = static_cast<unsigned>(std::countr_zero(bits));
        endpoints[next++]->receive(route.frame);
    }
    deliver_by_asking(sender, route.frame, next);
}

[[gnu::noinline]] void Bus::deliver_by_asking(EndpointIndex sender, const Frame& frame,
                                              EndpointIndex first) {
    for (EndpointIndex i = first; i < endpoints_.size(); ++i) {
        Endpoint& endpoint = *endpoints_[i];
        if (i != sender && &endpoint != physical_ && counters(i).state() != ErrorState::bus_off &&
            endpoint.wants(frame.id))
            endpoint.receive(frame);
    }
}

void Bus::begin_error_frame(int bits) {
    const Duration time = bit_times(bits, bitrate_);
    ++totals_.errors;
    totals_.busy += time;
    release_.set_after(time);
}

inline void Bus::release() {
    if (owed_ > Duration{0}) return release_.set_after(std::exchange(owed_, Duration{0}));
    busy_ = false;
    if (confinement_.troubled()) confinement_.bus_freed(sender_);
    // With nothing else to happen at this instant, an alarm would fire at once, so arbitrate
    // directly.
    if (simulator_.next_due() > simulator_.now() && !simulator_.stopped()) return arbitrate();
    request_arbitration();
}

void Bus::tell_error(const BusError& error) {
    if (error.enters(ErrorState::bus_off)) ++totals_.bus_offs;
    if (error.before == ErrorState::bus_off) request_arbitration();
    for (BusWatcher* watcher : watchers_) watcher->bus_error(error);
}

inline const Bus::Route& Bus::route_of(const Frame& frame) {
    Route& route = routes_[cache_slot(frame)];
    if (route.frame != frame || route.era != era_) work_out(route, frame);
    return route;
}

[[gnu::noinline]] void Bus::work_out(Route& route, const Frame& frame) const {
    route = {frame, bit_times(frame_bits(frame), bitrate_),
             bits_of(endpoints_, [&](const Endpoint& each) { return each.wants(frame.id); }),
             bits_of(watchers_, [&](const BusWatcher& each) { return each.watches(frame.id); }),
             era_};
}

}  // namespace liftbench::bench
