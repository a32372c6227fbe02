#include <algorithm>
#include <utility>

#include <liftbench/bench/faults/tampering.hpp>

namespace liftbench::bench {
namespace {

using Corruption = Fault::Corruption;

bool corrupts(const Fault& fault, Corruption corruption) {
    return fault.kind == Fault::Kind::corrupt && fault.corruption == corruption;
}

bool is_in(const MessageInfo& message, std::size_t signal, const BusFrame& frame) {
    return presence(message, message.signals[signal], frame.bytes()) == dbc::Presence::present;
}

}  // namespace

Tampering::Tampering(Rig& rig, PresentValue present_value)
    : rig_{rig}, present_value_{std::move(present_value)} {
    rig.on_node_start([this](NodeIndex node) {
        for (auto& [message, target] : targets_) {
            if (message->node == node) target.counter_offset = 0;
        }
    });
}

void Tampering::begin(const Fault& fault, const void* owner, const OnHit& on_hit) {
    for (const BusId id : fault.ids) {
        const MessageInfo& message = *rig_.messages().find(id);
        Claim claim{
            &fault, owner, on_hit, rig_.simulator().now(), {}, fault.frames.value_or(UINT64_MAX)};
        for (const auto& [of, signal, value] : fault.signals) {
            if (of != id) continue;
            const dbc::Raw present = present_value_(message, signal);
            claim.stuck.push_back({signal, value.value_or(present),
                                   dbc::physical_of(message.signals[signal], present)});
        }
        targets_[&message].claims.push_back(std::move(claim));
        rig_.bus(id.bus).alter_with(*this);
    }
}

void Tampering::end(const void* owner) {
    for (auto& [message, target] : targets_)
        target.claims.remove_if([&](const Claim& claim) { return claim.owner == owner; });
}

void Tampering::alter(EndpointIndex /*sender*/, BusFrame& frame) {
    const auto found = targets_.find(rig_.messages().find_on_network(frame.bus_id()));
    if (found == targets_.end()) return;
    auto& [message, target] = *found;
    for (Claim& claim : target.claims) claim.hit = false;
    const bool stuck = stick_signals(*message, target, frame);
    if (move_counter(*message, target, frame) || stuck) seal(*message, message->protection, frame);
    spoil(*message, target, frame);
}

bool Tampering::stick_signals(const MessageInfo& message, Target& target, BusFrame& frame) const {
    bool changed = false;
    for (Claim& claim : target.claims) {
        for (const auto& [signal, value, from] : claim.stuck) {
            if (!is_in(message, signal, frame)) continue;
            const dbc::Signal& field = message.signals[signal];
            const dbc::Raw wanted = dbc::on_ramp(
                field, from, value, rig_.simulator().now() - claim.since, claim.fault->ramp);
            if (read_raw(field, frame.data) == wanted) continue;
            write_raw(field, frame.data, wanted);
            changed = claim.hit = true;
        }
    }
    return changed;
}

// A counter that stands still falls one further behind with each frame. One that skips leaves out a
// value with each.
bool Tampering::move_counter(const MessageInfo& message, Target& target, BusFrame& frame) {
    target.offset_on_wire = target.counter_offset;
    const std::optional<std::uint64_t> count = counter_in(message, message.protection, frame);
    if (!count) return false;
    const std::uint64_t values = message.protection.counter.value_or(Counter{}).max + 1;
    for (Claim& claim : target.claims) {
        const bool stands = corrupts(*claim.fault, Corruption::counter);
        if (claim.frames_left == 0 || (!stands && !corrupts(*claim.fault, Corruption::skip)))
            continue;
        target.offset_on_wire = (target.counter_offset + (stands ? values - 1 : 1)) % values;
        claim.hit = true;
    }
    return target.offset_on_wire != 0 && put_counter(message, message.protection, frame,
                                                     (*count + target.offset_on_wire) % values);
}

void Tampering::spoil(const MessageInfo& message, Target& target, BusFrame& frame) {
    bool wrong = false;
    bool shorter = false;
    const std::optional<Checksum>& checksum = message.protection.checksum;
    for (Claim& claim : target.claims) {
        if (claim.frames_left == 0) continue;
        if (corrupts(*claim.fault, Corruption::checksum) && checksum &&
            is_in(message, checksum->signal, frame))
            wrong = claim.hit = true;
        if (corrupts(*claim.fault, Corruption::length) && frame.length > 0)
            shorter = claim.hit = true;
    }
    if (wrong && checksum) {
        const dbc::Signal& field = message.signals[checksum->signal];
        set_raw_value(field, frame.data, ~dbc::raw_value(field, frame.data));
    }
    if (!shorter) return;
    frame.length = fd_lengths.at(fd_dlc(frame.length) - 1);
    std::fill(frame.data.begin() + frame.length, frame.data.end(), 0);
}

void Tampering::passed(EndpointIndex /*sender*/, const BusFrame& as_sent) {
    const auto found = targets_.find(rig_.messages().find_on_network(as_sent.bus_id()));
    if (found == targets_.end()) return;
    auto& [message, target] = *found;
    target.counter_offset = target.offset_on_wire;
    for (Claim& claim : target.claims) {
        if (std::exchange(claim.hit, false)) claim.on_hit(*message, --claim.frames_left == 0);
    }
}

}  // namespace liftbench::bench
