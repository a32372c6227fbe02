#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/bench/bus/latency_meter.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>

namespace liftbench::bench {
namespace {

constexpr int cache_bits = 12;

/// A route has a bit for this many endpoints or watchers. Any others are asked each time.
constexpr std::size_t route_bits = 64;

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

void give(Endpoint& endpoint, const BusFrame& frame) {
    if (frame.fd) return endpoint.receive_fd(frame);
    endpoint.receive(frame.classic());
}

/// What follows the arbitration field, in the order of the wire.
auto after_id(const BusFrame& frame) {
    return std::tie(frame.fd, frame.switches_bitrate, frame.length, frame.data);
}

/// How long a frame holds the bus if an error is found `bits` after its length field: with the
/// other endpoints' flags, which follow the first, and the intermission. Stuff bits are left out.
int bits_until_error(const BusFrame& frame, int bits) {
    return (frame.id.is_extended() ? 39 : 19) + bits + stuff_error_bits + intermission_bits;
}

int bits_until_difference(const BusFrame& one, const BusFrame& other) {
    const auto [mine, theirs] = std::ranges::mismatch(one.data, other.data);
    if (one.length != other.length || mine == one.data.end()) return bits_until_error(one, 0);
    return bits_until_error(one, 8 * static_cast<int>(mine - one.data.begin()) + 1 +
                                     std::countl_zero(static_cast<std::uint8_t>(*mine ^ *theirs)));
}

}  // namespace

void BusTotals::add(const BusTotals& other) {
    frames += other.frames;
    dropped += other.dropped;
    replaced += other.replaced;
    overflowed += other.overflowed;
    errors += other.errors;
    bus_offs += other.bus_offs;
    busy = std::max(busy, other.busy);
}

Bus::Bus(sim::Simulator& simulator, BitRates rates, const MessageSet* messages, BusIndex index)
    : simulator_{simulator},
      rates_{rates},
      index_{index},
      messages_{messages},
      routes_(std::size_t{1} << cache_bits),
      confinement_{simulator, rates.nominal, [this](const BusError& error) { tell_error(error); }},
      delays_{simulator},
      arbitration_{simulator, sim::Phase::arbitration,
                   [this] {
                       if (std::exchange(idle_, false)) woken_ = simulator_.now();
                       arbitrate();
                   }},
      end_of_frame_{simulator, sim::Phase::delivery, [this] { end_frame(); }},
      release_{simulator, sim::Phase::delivery, [this] { release(); }} {
    set_may_hold_back(false);
}

EndpointIndex Bus::connect(Endpoint& endpoint) {
    connect(endpoint, endpoints_.size());
    return endpoints_.size() - 1;
}

void Bus::connect(Endpoint& endpoint, EndpointIndex place) {
    while (endpoints_.size() <= place) {
        confinement_.add_endpoint();
        confinement_.set_powered(endpoints_.size(), false);
        endpoints_.push_back(&vacancy_);
    }
    confinement_.set_powered(place, true);
    endpoints_[place] = &endpoint;
    if (!endpoint.deaf()) listeners_.insert(std::ranges::upper_bound(listeners_, place), place);
    usual_ = false;
    endpoint.attach(*this);
    wants_changed();
    request_arbitration();
}

void Bus::may_collide(EndpointIndex endpoint) {
    if (std::ranges::count(colliders_, endpoint) == 0) colliders_.push_back(endpoint);
    usual_ = false;
}

void Bus::alter_with(FrameAlterer& alterer) {
    alterer_ = &alterer;
    usual_ = false;
}

void Bus::set_physical(Endpoint& endpoint) {
    physical_ = &endpoint;
    usual_ = false;
}

void Bus::watch(BusWatcher& watcher) {
    watchers_.push_back(&watcher);
    wants_changed();
}

void Bus::measure_with(LatencyMeter& meter) {
    meter_ = &meter;
    update_may_hold_back();
}

void Bus::update_may_hold_back() {
    set_may_hold_back(meter_ != nullptr || delaying_ || omitting_ > 0);
}

void Bus::begin_delay(Delay& delay) {
    delays_.begin(delay);
    delaying_ = true;
    update_may_hold_back();
}

void Bus::omit(EndpointIndex endpoint, FrameId id, bool omitted) {
    omissions_[{endpoint, id.raw()}].count += omitted ? 1 : -1;
    omitting_ += omitted ? 1 : -1;
    update_may_hold_back();
}

std::uint64_t Bus::omissions(EndpointIndex endpoint, FrameId id) const {
    const auto found = omissions_.find({endpoint, id.raw()});
    return found == omissions_.end() ? 0 : found->second.frames;
}

void Bus::set_plugged(EndpointIndex endpoint, bool plugged) {
    if (plugged) {
        endpoints_[endpoint] = &unplugged_.at(endpoint).release();
        endpoints_[endpoint]->attach(*this);
        unplugged_.erase(endpoint);
        request_arbitration();
    } else {
        Endpoint& leaving = *std::exchange(endpoints_[endpoint], &vacancy_);
        if (end_of_frame_.pending() && sender_ == endpoint) {
            abort_send();
            leaving.send_ended(SendResult::failed);
        }
        if (meter_ != nullptr) meter_->forget(leaving);
        unplugged_.try_emplace(endpoint, simulator_, rates_, confinement_, leaving, endpoint);
    }
    confinement_.set_alone(endpoint, !plugged);
    wants_changed();
}

void Bus::set_powered(EndpointIndex endpoint, bool powered) {
    const auto lone = unplugged_.find(endpoint);
    const Endpoint& own =
        lone == unplugged_.end() ? *endpoints_[endpoint] : lone->second.endpoint();
    delays_.forget(own);
    if (meter_ != nullptr) meter_->forget(own);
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
    const auto add = [&](const Endpoint& endpoint) {
        sum.replaced += endpoint.losses().replaced;
        sum.overflowed += endpoint.losses().overflowed;
    };
    for (const Endpoint* endpoint : endpoints_) add(*endpoint);
    for (const auto& [place, line] : unplugged_) add(line.endpoint());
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

bool Bus::hold_back(Endpoint& sender, const Frame& frame, Trigger trigger) {
    if (delaying_ || omitting_ > 0)
        return hold_back_whole(sender, BusFrame::from(frame, index_), trigger);
    if (meter_ != nullptr) meter_->handed_over(sender, frame.id, simulator_.now());
    return false;
}

bool Bus::hold_back_whole(Endpoint& sender, const BusFrame& frame, Trigger /*trigger*/) {
    if (omitting_ > 0) {
        const auto omission = omissions_.find({place_of(sender), frame.id.raw()});
        if (omission != omissions_.end() && omission->second.count > 0) {
            ++omission->second.frames;
            return true;
        }
    }
    if (meter_ != nullptr) meter_->handed_over(sender, frame.id, simulator_.now());
    if (!delaying_ || is_wire(frame.bus_id())) return false;
    for (BusWatcher* watcher : watchers_) watcher->frame_queued(place_of(sender), frame.bus_id());
    return delays_.hold(sender, frame);
}

void Bus::frame_lost(Endpoint& sender, FrameId id) {
    const EndpointIndex place = place_of(sender);
    for (BusWatcher* watcher : watchers_) watcher->frame_lost(place, {id, index_});
}

EndpointIndex Bus::place_of(const Endpoint& endpoint) const {
    return static_cast<EndpointIndex>(std::ranges::find(endpoints_, &endpoint) -
                                      endpoints_.begin());
}

void Bus::carry_in(const BusFrame& frame) {
    const EndpointIndex sender = place_of(*physical_);
    const Route route = route_of(frame);
    const Fate fate = std::min(decide_fate(sender, frame), Fate::dropped);
    ++totals_.frames;
    totals_.dropped += fate == Fate::dropped ? 1 : 0;
    totals_.busy += route.time;
    owed_ += route.time;
    if (!busy_) {
        set_busy(true);
        release_.set_after(std::exchange(owed_, Duration{0}));
    }
    const std::optional<BusFrame> of_frame_on_wire = std::exchange(as_sent_, frame);
    tell_watchers(sender, route, frame, fate);
    as_sent_ = of_frame_on_wire;
    if (fate == Fate::delivered) deliver_by_asking(sender, frame, 0);
}

inline Fate Bus::decide_fate(EndpointIndex sender, const BusFrame& frame) {
    Fate fate = Fate::delivered;
    if (rules_.empty() || is_wire(frame.bus_id())) return fate;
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
    Endpoint::Bid best = std::numeric_limits<Endpoint::Bid>::max();
    auto winner = endpoints_.begin();
    for (auto each = endpoints_.begin(); each != endpoints_.end(); ++each) {
        const Endpoint::Bid bid = (*each)->bid();
        winner = bid < best ? each : winner;
        best = std::min(best, bid);
    }
    if (best == Endpoint::ask_for_offer || confinement_.troubled()) return find_winner_by_asking();
    if (best >= Endpoint::no_offer) return false;
    sender_ = static_cast<EndpointIndex>(winner - endpoints_.begin());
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

/// Whether a frame waits only because its error-passive sender must let others go first.
[[gnu::noinline]] bool Bus::has_suspended_sender() const {
    for (EndpointIndex i = 0; i < endpoints_.size(); ++i) {
        if (endpoints_[i]->offer() != nullptr && counters(i).state() == ErrorState::passive)
            return true;
    }
    return false;
}

void Bus::arbitrate() {
    const bool troubled = confinement_.troubled();
    if (!find_winner()) {
        idle_ = !troubled || !has_suspended_sender();
        set_takes_requests(true);
        if (delaying_) fall_idle();
        // Any frame that the meter still waits for has been given up by its sender.
        if (meter_ != nullptr && !delaying_ && !troubled) meter_->forget_all();
        return;
    }
    set_busy(true);
    if (troubled) confinement_.bus_taken();
    Endpoint& sender = *endpoints_[sender_];
    const Frame& offer = *sender.offer();
    if (!usual_ || offer.length == Endpoint::ask_for_whole) return start_unusual_frame();
    on_wire_ = route_of(offer);
    on_bus_.assign_classic(on_wire_.frame);
    end_of_frame_.set(simulator_.now() + on_wire_.time);
    sender.send_started();
}

[[gnu::noinline]] void Bus::start_unusual_frame() {
    on_bus_ = offered_frame(*endpoints_[sender_], index_);
    doom_.reset();
    as_sent_.reset();
    if (colliders_.size() > 1) collide();
    if (alterer_ != nullptr) {
        as_sent_ = on_bus_;
        alterer_->alter(sender_, on_bus_);
    }
    if (on_bus_.fd && counters(sender_).state() == ErrorState::passive)
        on_bus_.error_passive = true;
    if (on_bus_.fd && !doom_) meet_classic_controllers();
    on_wire_ = route_of(on_bus_);
    if (doom_) on_wire_.time = std::min(on_wire_.time, bit_times(doom_->bits, rates_.nominal));
    end_of_frame_.set(simulator_.now() + on_wire_.time);
    usual_ = !on_bus_.fd && colliders_.size() < 2 && alterer_ == nullptr && physical_ == nullptr &&
             endpoints_.size() <= route_bits;
    endpoints_[sender_]->send_started();
    if (physical_ == nullptr || doom_) return;
    early_fate_ = decide_fate(sender_, on_bus_);
    if (early_fate_ == Fate::delivered) give(*physical_, on_bus_);
}

// The sender of the first dominant bit goes on. The others see a bit error, and one that is
// error-active destroys the frame with its flag.
void Bus::collide() {
    const auto is_rival = [&](EndpointIndex each) {
        const Frame* offer = each == sender_ ? nullptr : endpoints_[each]->offer();
        return offer != nullptr && offer->id == on_bus_.id &&
               confinement_.may_send_from(each) <= simulator_.now();
    };
    if (std::ranges::count(colliders_, sender_) == 0 || std::ranges::none_of(colliders_, is_rival))
        return;
    std::vector<std::pair<EndpointIndex, BusFrame>> senders{{sender_, on_bus_}};
    for (const EndpointIndex each : colliders_) {
        if (is_rival(each)) senders.emplace_back(each, offered_frame(*endpoints_[each], index_));
    }
    std::tie(sender_, on_bus_) =
        std::ranges::min(senders, {}, [](const auto& each) { return after_id(each.second); });
    for (const auto& [loser, frame] : senders) {
        if (after_id(frame) == after_id(on_bus_)) continue;
        if (!doom_ && counters(loser).state() == ErrorState::active)
            doom_ = {BusError::Cause::collision, loser, bits_until_difference(on_bus_, frame)};
        endpoints_[loser]->send_started();
        endpoints_[loser]->send_ended(SendResult::failed);
        confinement_.collision_lost(loser, sender_);
    }
}

// A classic controller reads on past the FD flag, and meets an error within the next few bits. Once
// it is error-passive, its flag no longer harms the frame.
void Bus::meet_classic_controllers() {
    for (const EndpointIndex i : listeners_) {
        if (i == sender_ || !confinement_.receives(i) || !endpoints_[i]->rejects_fd()) continue;
        if (!doom_ && counters(i).state() == ErrorState::active)
            doom_ = {BusError::Cause::fd_rejected, i, bits_until_error(on_bus_, stuff_error_bits)};
        confinement_.fd_frame_rejected(i);
    }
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
    update_may_hold_back();
    for (BusWatcher* watcher : watchers_) watcher->delays_over(index_);
}

void Bus::end_frame() {
    totals_.busy += on_wire_.time;
    if (!usual_) return end_unusual_frame();
    const Fate fate = decide_fate(sender_, on_bus_);
    if (fate == Fate::destroyed) return destroy_frame({BusError::Cause::destroyed});
    pass_frame(fate);
    if (fate == Fate::delivered) deliver(sender_, on_wire_);
    finish_frame();
}

[[gnu::noinline]] void Bus::end_unusual_frame() {
    if (doom_) return destroy_frame(*doom_);
    const Fate fate = physical_ != nullptr ? early_fate_ : decide_fate(sender_, on_bus_);
    if (fate == Fate::destroyed) return destroy_frame({BusError::Cause::destroyed});
    if (as_sent_) alterer_->passed(sender_, *as_sent_);
    pass_frame(fate);
    if (fate == Fate::delivered) {
        if (on_bus_.fd || physical_ != nullptr || endpoints_.size() > route_bits) {
            deliver_by_asking(sender_, on_bus_, 0);
        } else {
            deliver(sender_, on_wire_);
        }
    }
    finish_frame();
}

[[gnu::always_inline]] inline void Bus::pass_frame(Fate fate) {
    Endpoint& sender = *endpoints_[sender_];
    ++totals_.frames;
    if (fate == Fate::dropped) ++totals_.dropped;
    if (meter_ != nullptr) meter_->ended(sender, on_bus_.id, simulator_.now());
    tell_watchers(sender_, on_wire_, on_bus_, fate);
    sender.send_ended(SendResult::sent);
}

[[gnu::always_inline]] inline void Bus::finish_frame() {
    if (confinement_.troubled()) confinement_.frame_sent(sender_);
    if (delaying_) delays_.sent(*endpoints_[sender_], on_bus_.id);
    release();
}

void Bus::destroy_frame(Doom why) {
    // The frame's own time included the intermission, which now follows the error frame.
    begin_error_frame(error_frame_bits);
    if (meter_ != nullptr) meter_->handed_back(*endpoints_[sender_], on_bus_.id);
    endpoints_[sender_]->send_ended(SendResult::failed);
    confinement_.frame_destroyed(sender_, why.cause, why.other);
}

// Whoever began to listen while the frame was on the wire is not in its route.
[[gnu::always_inline]] inline void Bus::tell_watchers(EndpointIndex sender, const Route& route,
                                                      const BusFrame& frame, Fate fate) {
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

[[gnu::always_inline]] inline void Bus::deliver(EndpointIndex sender, const Route& route) {
    if (confinement_.troubled()) return deliver_by_asking(sender, on_bus_, 0);
    Endpoint* const* const endpoints = endpoints_.data();
    EndpointIndex next = 0;
    for (std::uint64_t bits = route.endpoints & ~(std::uint64_t{1} << sender); route.era == era_;
         bits &= bits - 1) {
        if (bits == 0) return;
        next = static_cast<unsigned>(std::countr_zero(bits));
        endpoints[next++]->receive(route.frame);
    }
    deliver_by_asking(sender, on_bus_, next);
}

[[gnu::noinline]] void Bus::deliver_by_asking(EndpointIndex sender, const BusFrame& frame,
                                              EndpointIndex first) {
    // NOLINTNEXTLINE(modernize-loop-convert): a receiver may connect another endpoint
    for (std::size_t listener = 0; listener < listeners_.size(); ++listener) {
        const EndpointIndex i = listeners_[listener];
        Endpoint& endpoint = *endpoints_[i];
        if (i >= first && i != sender && &endpoint != physical_ && confinement_.receives(i) &&
            endpoint.wants(frame.id))
            give(endpoint, frame);
    }
}

void Bus::begin_error_frame(int bits) {
    const Duration time = bit_times(bits, rates_.nominal);
    ++totals_.errors;
    totals_.busy += time;
    release_.set_after(time);
}

[[gnu::always_inline]] inline void Bus::release() {
    if (owed_ > Duration{0}) return release_.set_after(std::exchange(owed_, Duration{0}));
    busy_ = false;
    if (confinement_.troubled()) confinement_.bus_freed(sender_);
    // With nothing else to happen at this instant, an alarm would fire at once, so arbitrate
    // directly.
    if (simulator_.next_due() > simulator_.now() && !simulator_.stopped()) return arbitrate();
    request_arbitration();
}

void Bus::tell_error(BusError error) {
    error.bus = index_;
    if (error.enters(ErrorState::bus_off)) ++totals_.bus_offs;
    if (error.before == ErrorState::bus_off) request_arbitration();
    for (BusWatcher* watcher : watchers_) watcher->bus_error(error);
}

inline const Bus::Route& Bus::route_of(const Frame& frame) {
    Route& route = routes_[cache_slot(frame)];
    if (route.frame != frame || route.era != era_) work_out(route, frame);
    return route;
}

// Frames that come whole often differ each time, by a counter. So their listeners, which cost most
// to find, are cached by ID alone. The few frames of a map come round again, so their times are
// too.
Bus::Route Bus::route_of(const BusFrame& frame) {
    Route route = route_of(Frame{frame.id});
    route.frame = frame.classic();
    if (frame.fd || messages_ == nullptr || !messages_->has_map()) {
        route.time = frame_time(frame, rates_);
        return route;
    }
    if (times_.empty()) times_.resize(routes_.size());
    auto& [known, time] = times_[cache_slot(route.frame)];
    if (known != route.frame)
        std::tie(known, time) = std::pair{route.frame, frame_time(frame, rates_)};
    route.time = time;
    return route;
}

[[gnu::noinline]] void Bus::work_out(Route& route, const Frame& frame) const {
    route = {frame, bit_times(frame_bits(frame), rates_.nominal),
             bits_of(endpoints_, [&](const Endpoint& each) { return each.wants(frame.id); }),
             bits_of(watchers_, [&](const BusWatcher& each) { return each.watches(frame.id); }),
             era_};
}

}  // namespace liftbench::bench
