#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/monitors/dbc_contract.hpp>
#include <liftbench/can_db/core/node_status.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/dbc/value_text.hpp>
#include <liftbench/can_db/host/j1939.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// A mean period may be off by this share. In real time it may also be this much longer, as that
/// of a program which sleeps for a period after each frame is.
constexpr int period_tolerance_percent = 10;
constexpr Duration real_time_period_tolerance = 2ms;

/// A clock that ticks in milliseconds can make a gap this much shorter than it counts.
constexpr Duration tick_error = 1ms;

/// As many frames as the queue of a node in the bench holds.
constexpr std::int64_t longest_backlog = 768;

/// A mean period is given in tenths of a millisecond.
using Tenths = std::chrono::duration<std::int64_t, std::ratio<1, 10'000>>;

/// The IDs of ISO 15765-4: 7DF to 7EF, and the two parameter groups for extended IDs.
bool is_standard_diagnostic(FrameId id) {
    if (!id.is_extended()) return id.number() >= 0x7DF && id.number() <= 0x7EF;
    return j1939::group_of(id) == 0xDA00 || j1939::group_of(id) == 0xDB00;
}

std::string_view format_name(bool fd, bool switches_bitrate) {
    if (!fd) return "classic";
    return switches_bitrate ? "CAN FD with BRS" : "CAN FD without BRS";
}

}  // namespace

DbcContract::DbcContract(Rig& rig, Latitude latitude)
    : rig_{rig},
      messages_{rig.messages()},
      latitude_{std::move(latitude)},
      bursts_(rig.buses().size()) {
    rig.watch_buses(*this);
    rig.on_node_start([this](NodeIndex node) {
        std::erase_if(pasts_, [&](const auto& each) { return rig_.is_at(node, each.first.first); });
    });
}

bool DbcContract::crowded_since(BusIndex bus, Time since) const {
    const Burst& burst = bursts_[bus];
    return rig_.bus(bus).last_idle() == burst.since && burst.since <= since &&
           burst.others >= burst.tested;
}

bool DbcContract::is_tested(EndpointIndex sender) const {
    const std::vector<NodeIndex>& nodes = rig_.nodes_at(sender);
    return !nodes.empty() &&
           rig_.spec().bench.nodes[nodes.front()].placement != Placement::simulated;
}

void DbcContract::frame_ended(EndpointIndex sender, const BusFrame& on_wire, Fate /*fate*/) {
    const Bus& bus = rig_.bus(on_wire.bus);
    Burst& burst = bursts_[on_wire.bus];
    if (burst.since != bus.last_idle()) burst = {bus.last_idle()};
    const bool tested = is_tested(sender);
    ++(tested ? burst.tested : burst.others);
    if (!tested || rig_.spec().bench.buses[on_wire.bus].dbc.empty()) return;

    const BusFrame& frame = bus.as_sent();
    const MessageInfo* message = messages_.find_on_network({frame.id.as_data(), frame.bus});
    if (rig_.findings().grace().forgives(Grace::Harm::forgery, frame.bus_id().key())) {
        pasts_.erase({sender, message});
        return;
    }
    if (message == nullptr) return check_unknown(sender, frame);
    if (frame.id.is_remote() || !check_sender(sender, *message) || !message->fits_a_frame()) return;
    Past& past = pasts_[{sender, message}];
    if (check_form(sender, *message, frame)) {
        check_ranges(sender, *message, frame, past);
        check_checksum(sender, *message, frame);
        check_counter(sender, *message, frame, past);
    }
    check_rate(sender, *message, past);
}

void DbcContract::check_unknown(EndpointIndex sender, const BusFrame& frame) {
    const BusId id{frame.id.as_data(), frame.bus};
    const auto allows = [&](NodeIndex index) {
        const NodeSpec& node = rig_.spec().bench.nodes[index];
        // A board's platform says so when its firmware does not run.
        const NodeState state = node_status_in(frame.classic()).state;
        const bool is_platform = node.board.known && id.id == node_status_id(node.number) &&
                                 (state == NodeState::bootloader || state == NodeState::fault);
        return is_platform || std::ranges::count(node.other_ids, id) > 0 ||
               (node.diagnostics && node.diagnostics->response == id.id);
    };
    if (is_standard_diagnostic(id.id) || std::ranges::any_of(rig_.nodes_at(sender), allows)) return;
    report(sender, "the ID " + hex_id(id.id), "unknown ID", [&] {
        return fmt::format("is not in {} ({}); add it there, or to the node's \"sends\"",
                           rig_.spec().bench.buses[frame.bus].dbc, format_frame(frame));
    });
}

bool DbcContract::check_sender(EndpointIndex sender, const MessageInfo& message) {
    const auto is_here = [&](NodeIndex node) { return rig_.is_at(node, sender); };
    if ((message.node && is_here(*message.node)) ||
        std::ranges::any_of(message.other_nodes, is_here))
        return true;
    report(sender, messages_.full_name(message), "sender", [&] {
        if (!message.node) return std::string{"is not among that node's messages"};
        return fmt::format("is a message of node {}",
                           quote(rig_.spec().bench.nodes[*message.node].name));
    });
    return false;
}

bool DbcContract::check_form(EndpointIndex sender, const MessageInfo& message,
                             const BusFrame& frame) {
    if (frame.fd != message.fd ||
        (message.states_brs && frame.switches_bitrate != message.switches_bitrate)) {
        report(sender, messages_.full_name(message), "format", [&] {
            return fmt::format("is {}, and should be {}",
                               format_name(frame.fd, frame.switches_bitrate),
                               format_name(message.fd, message.switches_bitrate));
        });
    }
    if (frame.length == message.length) return true;
    report(sender, messages_.full_name(message), "length",
           [&] { return fmt::format("has {} bytes instead of {}", frame.length, message.length); });
    return false;
}

void DbcContract::check_ranges(EndpointIndex sender, const MessageInfo& message,
                               const BusFrame& frame, Past& past) {
    if (frame.has_data_of(past.in_range)) return;
    for (std::size_t place = 0; place < message.signals.size(); ++place) {
        const dbc::Signal& signal = message.signals[place];
        if (!signal.limits || message.protection.owns(place) ||
            presence(message, signal, frame.bytes()) != dbc::Presence::present)
            continue;
        const dbc::Raw raw = read_raw(signal, frame.data);
        if (is_allowed(signal, raw)) continue;
        return report(sender, messages_.full_name(message), "range", [&] {
            const auto [least, most] = signal.limits.value_or(dbc::Signal::Limits{});
            return fmt::format("has {} = {}, outside the DBC's {:.15g} to {:.15g}", signal.name,
                               format_raw(signal, raw), least, most);
        });
    }
    past.in_range = frame;
}

void DbcContract::check_checksum(EndpointIndex sender, const MessageInfo& message,
                                 const BusFrame& frame) {
    const std::optional<Checksum>& checksum = message.protection.checksum;
    if (!checksum) return;
    BusFrame right = frame;
    seal(message, message.protection, right);
    if (right.has_data_of(frame)) return;
    const dbc::Signal& signal = message.signals[checksum->signal];
    report(sender, messages_.full_name(message), "checksum", [&] {
        return fmt::format("has a wrong checksum: {} is 0x{:02X} in {}, where {} is right",
                           signal.name, dbc::raw_bits(signal, frame.data), format_frame(frame),
                           format_frame(right));
    });
}

// A frame that its sender's queue replaced, or could not take, leaves a gap in the count.
void DbcContract::check_counter(EndpointIndex sender, const MessageInfo& message,
                                const BusFrame& frame, Past& past) {
    const std::optional<std::uint64_t> count = counter_in(message, message.protection, frame);
    if (!count) return;
    const Counter counter = message.protection.counter.value_or(Counter{});
    const NodeIndex node = rig_.nodes_at(sender).front();
    const SendLosses losses = rig_.node(node).endpoint(message.bus).losses();
    const std::uint32_t lost = losses.replaced + losses.overflowed;
    const bool may_jump = std::exchange(past.losses, lost) != lost ||
                          (past.last != never && is_disturbed(node, message, now() - past.last));
    const std::optional<std::uint64_t> before = std::exchange(past.count, count);
    if (*count <= counter.max && (!before || may_jump || *count == counter.after(*before))) return;
    report(sender, messages_.full_name(message), "counter", [&] {
        const std::string& name = message.signals[counter.signal].name;
        if (*count > counter.max)
            return fmt::format("has the counter {} = {}, above its highest value of {}", name,
                               *count, counter.max);
        return fmt::format("has a counter that {}: {} = {} follows {}, where {} is right",
                           count == before ? "stands still" : "jumps", name, *count,
                           before.value_or(0), counter.after(before.value_or(0)));
    });
}

/// Whether a fault or the bench's own frames can have held up the node's frames within `gap`.
bool DbcContract::is_disturbed(NodeIndex node, const MessageInfo& message, Duration gap) const {
    const Grace& grace = rig_.findings().grace();
    const Duration lately = gap + latitude_(message);
    return grace.was_harming(Grace::Harm::silence, Grace::key(node, message.bus), lately) ||
           grace.was_harming(Grace::Harm::crowding, message.bus, lately) ||
           crowded_since(message.bus, now() - latitude_(message));
}

/// Whether this frame was held up, or may have waited behind one that was. Frames that are queued
/// as events are never replaced, so they come in a burst when their node has the bus again.
bool DbcContract::catches_up(NodeIndex node, const MessageInfo& message, Duration gap,
                             Past& past) const {
    if (is_disturbed(node, message, gap) || rig_.findings().grace().lag(message) > Duration{0}) {
        past.backlog = message.periodic()
                           ? std::max<std::int64_t>(
                                 past.backlog + (gap + message.period / 2) / message.period - 1, 1)
                           : longest_backlog;
        return true;
    }
    const Duration usual = message.periodic()
                               ? message.period * (100 - period_tolerance_percent) / 100
                               : message.sending.least_gap;
    const bool waited = gap < usual && past.backlog > 0;
    past.backlog = waited ? past.backlog - 1 : 0;
    return waited;
}

// Each frame may be early or late, so what counts is how far the frames have strayed in all from
// the shortest and the longest mean period.
void DbcContract::check_rate(EndpointIndex sender, const MessageInfo& message, Past& past) {
    const Time last = std::exchange(past.last, now());
    const Duration last_wait = std::exchange(past.wait, now() - rig_.bus(message.bus).last_idle());
    const NodeIndex node = rig_.nodes_at(sender).front();
    const Grace& grace = rig_.findings().grace();
    const Duration gap = now() - (last == never ? Time{0} : last);
    if (catches_up(node, message, gap, past) || last == never) {
        past.ahead = past.behind = {};
        return;
    }
    const Duration latitude = latitude_(message);
    const auto on_its_clock = [&](Duration time) {
        return from_seconds(to_seconds(time) / (1 + grace.clock_drift(node) / 1e6));
    };
    const Duration least_gap = message.sending.least_gap;
    const bool jitters = rig_.spec().realtime || rig_.spec().bench.nodes[node].jitter;
    if (gap + last_wait + tick_error + (jitters ? latitude : Duration{0}) <
        on_its_clock(least_gap)) {
        report(sender, messages_.full_name(message), "too often", [&] {
            return fmt::format("came too often: twice in {}, and its least gap is {}",
                               format_duration(gap), format_duration(least_gap));
        });
    }
    if (!message.periodic()) return;

    const Duration period = on_its_clock(message.period);
    const Duration tolerance = period * period_tolerance_percent / 100;
    const Duration slow =
        rig_.spec().realtime ? std::max(tolerance, real_time_period_tolerance) : tolerance;
    if (!message.on_change) past.ahead.add(period - tolerance - gap, gap);
    // A single long gap is for `BusContract` to report.
    past.behind.add(std::min(gap, period * 3 / 2) - period - slow, gap);
    const bool often = past.ahead.sum > period + latitude;
    const Stray& stray = often ? past.ahead : past.behind;
    if (stray.sum <= period + latitude) return;
    report(sender, messages_.full_name(message), often ? "too often" : "too late", [&] {
        return fmt::format("comes too {}: every {} on average, and its period is {}",
                           often ? "often" : "late",
                           format_duration(std::chrono::round<Tenths>(stray.time / stray.frames)),
                           format_duration(message.period));
    });
}

void DbcContract::bus_error(const BusError& error) {
    using enum BusError::Cause;
    if (error.cause == fd_rejected) {
        report(error.other, "an error frame", "classic controller", [&] {
            return fmt::format(
                "destroyed a CAN FD frame of {}: that node has a classic CAN controller",
                rig_.endpoint_name(error.endpoint));
        });
    }
    const Grace& grace = rig_.findings().grace();
    if (error.cause == collision && !grace.is_crowding() &&
        !rig_.spec().bench.buses[error.bus].dbc.empty()) {
        report(error.endpoint, "a frame", "collision", [&] {
            return fmt::format("collided with one of the same ID from {}",
                               rig_.endpoint_name(error.other));
        });
    }
}

// Each kind of breach is reported once for each message, and again after a step has expected it.
void DbcContract::report(EndpointIndex sender, const std::string& subject, const std::string& kind,
                         const std::function<std::string()>& what) {
    constexpr std::size_t most_remembered = 10'000;
    Findings& findings = rig_.findings();
    const std::size_t excuses = findings.excuses(contract_monitor);
    if (std::exchange(excuses_, excuses) != excuses) reported_.clear();
    if (reported_.size() == most_remembered || !reported_.emplace(subject, kind).second) return;
    findings.report(contract_monitor, {kind, subject},
                    fmt::format("{} from {} {}", subject, rig_.endpoint_name(sender), what()));
}

}  // namespace liftbench::bench
