#include <algorithm>

#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/rig/unpacker.hpp>
#include <liftbench/can_db/host/frame_map.hpp>

namespace liftbench::bench {

Unpacker::Unpacker(Rig& rig)
    : rig_{rig},
      messages_{rig.messages()},
      carriers_(messages_.network_size()),
      motor_timeout_{rig.simulator(), sim::Phase::monitors, [this] { rest_motors(); }} {
    for (const MessageInfo& carrier : messages_.network()) {
        Carrier& state = carriers_[messages_.row(carrier)];
        state.latest = carrier.initial;
        for (const std::size_t row : carrier.carried) {
            const MessageInfo& message = messages_.all()[row];
            state.members.push_back(
                {&message, message.initial.classic(), message.initial, message.initial.classic()});
            for (const FieldLink& link : message.links)
                dbc::set_raw_value(carrier.signals[link.signal], state.mapped_bits, -1);
        }
    }
    rig.watch_buses(*this);
    rig.on_node_start([this](NodeIndex node) {
        for (const MessageInfo& carrier : messages_.network()) {
            if (carrier.node != node) continue;
            carriers_[messages_.row(carrier)].count.reset();
            rig_.counters().restart(carrier);
        }
    });
}

void Unpacker::watch(BusWatcher& watcher) {
    for (Carrier& carrier : carriers_) {
        for (Member& member : carrier.members) {
            if (!member.message->is_wire() && watcher.watches(member.message->id))
                member.watchers.push_back(&watcher);
        }
    }
}

bool Unpacker::watches(FrameId id) const {
    const MessageInfo* message = messages_.find_on_network(id);
    return message != nullptr && message->is_carrier();
}

void Unpacker::complete(const MessageInfo& message, BusFrame& frame) {
    carriers_[messages_.row(message)].sealed.complete(message, frame,
                                                      rig_.counters().next(message));
}

inline bool Unpacker::accepts(const MessageInfo& message, Carrier& carrier, const BusFrame& frame) {
    if (frame.length != message.length) return false;
    std::optional<std::uint64_t> count = carrier.sealed.count_of(frame);
    if (!count && !is_sealed(message, message.protection, frame)) return false;
    if (!message.protection.counter) return true;
    if (!count) count = counter_in(message, message.protection, frame);
    return !count || std::exchange(carrier.count, count) != count;
}

// Most frames differ from the one before only in their counter and checksum.
void Unpacker::read_sent(const MessageInfo& message, Carrier& carrier, const BusFrame& sent) {
    unsigned differing = 0;
    for (std::size_t i = 0; i < sent.length; ++i)
        differing |=
            static_cast<unsigned>(sent.data[i] ^ carrier.latest.data[i]) & carrier.mapped_bits[i];
    carrier.latest.data = sent.data;
    if (differing == 0) return;
    carrier.heard_latest = carrier.has_malformed = false;
    for (Member& member : carrier.members) {
        member.sent = unpack(*member.message, message, sent);
        member.shown.assign_classic(member.sent);
        if (!member.message->well_formed(member.sent)) carrier.has_malformed = true;
    }
}

void Unpacker::frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) {
    const MessageInfo& message = *messages_.find_on_network(frame.id);
    Carrier& carrier = carriers_[messages_.row(message)];
    const BusFrame& sent = rig_.bus(0).as_sent();
    accepted_ = fate == Fate::delivered && accepts(message, carrier, frame);
    if (accepted_) carrier.accepted_at = rig_.simulator().now();
    if (sent.length != message.length) return;
    if (const std::optional<std::uint64_t> count = carrier.sealed.count_of(sent)) {
        rig_.counters().sent(message, *count);
    } else {
        rig_.counters().sent(message, sent);
    }
    read_sent(message, carrier, sent);

    const bool altered = accepted_ && !frame.has_data_of(sent);
    const bool news = accepted_ && (!std::exchange(carrier.heard_latest, !altered) || altered);
    for (Member& member : carrier.members) {
        member.changed = false;
        if (news) {
            const Frame value = altered ? unpack(*member.message, message, frame) : member.sent;
            member.changed = std::exchange(member.heard, value) != value;
        }
        if (member.message->is_wire()) {
            drive_wire(sender, message, member);
        } else if (altered) {
            tell(sender, member, BusFrame::from(member.heard, off_bus));
        } else {
            tell(sender, member, member.shown);
        }
    }
}

inline void Unpacker::tell(EndpointIndex sender, Member& member, const BusFrame& value) {
    told_ = &member.shown;
    for (BusWatcher* watcher : member.watchers)
        watcher->frame_ended(sender, value, accepted_ ? Fate::delivered : Fate::dropped);
}

// A motor rests when its frames stop, as it does when a node outside the bench stops refreshing it.
void Unpacker::drive_wire(EndpointIndex sender, const MessageInfo& carrier, Member& member) {
    const MessageInfo& wire = *member.message;
    const bool to_plant = wire.medium == MessageInfo::Medium::wire_to_plant;
    if (to_plant && !wire.well_formed(member.sent) && rig_.sender_of(carrier) == sender &&
        !rig_.findings().grace().forgives(Grace::Harm::forgery, carrier.bus_id().key()))
        rig_.wires().report_malformed(wire, member.sent);
    if (!accepted_) return;
    if (to_plant || member.changed) rig_.wires().arrived(wire, member.heard);
    if (!to_plant || !wire.traits.motor || !carrier.periodic() ||
        !rig_.spec().bench.rest_without_refresh)
        return;
    member.rests_at = rig_.simulator().now() + std::max(motor_timeout, 3 * carrier.period);
    motor_timeout_.set_no_later_than(member.rests_at);
}

void Unpacker::rest_motors() {
    for (Carrier& carrier : carriers_) {
        for (Member& member : carrier.members) {
            if (member.rests_at <= rig_.simulator().now()) {
                member.rests_at = never;
                rig_.wires().rest(*member.message);
            }
            motor_timeout_.set_no_later_than(member.rests_at);
        }
    }
}

}  // namespace liftbench::bench
