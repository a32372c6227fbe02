#include <liftbench/bench/faults/hardware.hpp>

namespace liftbench::bench {

void Outages::begin(const Fault& fault) {
    for (const NodeIndex node : fault.nodes) {
        Outage& outage = outages_[node];
        outage.lost_power = outage.lost_power || fault.kind == Fault::Kind::power_off;
        if (++outage.faults > 1) continue;
        rig_.node(node).power_off();
        set_powered(node, false);
    }
}

void Outages::end(const Fault& fault) {
    for (const NodeIndex node : fault.nodes) {
        Outage& outage = outages_[node];
        if (--outage.faults > 0) continue;
        set_powered(node, true);
        rig_.power_on(
            node, std::exchange(outage.lost_power, false) ? ResetCause::power : ResetCause::pin);
        rig_.after(rig_.spec().plant->fault_grace(),
                   [this, node, starts = rig_.node(node).health().starts] {
                       if (outages_[node].faults == 0 && rig_.node(node).health().starts == starts)
                           note_unwritten_wires(node);
                   });
    }
}

void Outages::set_powered(NodeIndex node, bool powered) {
    for (const BusIndex bus : rig_.spec().bench.nodes[node].buses) {
        // A port that other nodes share stays on the bus.
        const EndpointIndex endpoint = rig_.endpoint_of(node, bus);
        rig_.bus(bus).set_powered(endpoint, powered || rig_.nodes_at(endpoint).size() > 1);
    }
}

void Outages::note_unwritten_wires(NodeIndex node) {
    for (const MessageInfo& wire : rig_.messages().wires()) {
        if (wire.node == node && !rig_.wires().value(wire)) rig_.plant().left_at_rest(wire);
    }
}

void Plugs::set_pulled(const Fault& fault, bool pulled) {
    for (const NodeIndex node : fault.nodes) {
        faults_[node] += pulled ? 1 : -1;
        if (faults_[node] != (pulled ? 1 : 0)) continue;
        for (const BusIndex bus : rig_.spec().bench.nodes[node].buses)
            rig_.bus(bus).set_plugged(rig_.endpoint_of(node, bus), !pulled);
    }
}

void StuckParts::begin(const Fault& fault, const void* owner) {
    for (std::size_t i = 0; i < fault.ids.size(); ++i) {
        const FrameId id = fault.ids[i].id;
        const Frame value = fault.values.empty() ? present_value(id) : fault.values[i];
        claims_[id.raw()].emplace_back(owner, value);
    }
    for (const auto& [id, bus] : fault.ids) apply(id);
}

void StuckParts::end(const Fault& fault, const void* owner) {
    for (const auto& [id, bus] : fault.ids) {
        std::erase_if(claims_[id.raw()], [&](const auto& claim) { return claim.first == owner; });
        apply(id);
    }
}

bool StuckParts::differs(FrameId id) {
    const Frame& stuck = claims_[id.raw()].back().second;
    const MessageInfo& part = *rig_.messages().find(id);
    if (part.traits.button) return true;
    if (part.medium == MessageInfo::Medium::wire_to_plant)
        return rig_.wires().value(part).value_or(part.initial.classic()).data != stuck.data;

    // Freeing a sensor tells nobody, so this has no other effect.
    rig_.plant().stick(id, nullptr);
    const Frame truth = rig_.plant().read(id);
    rig_.plant().stick(id, &stuck);
    return truth.data != stuck.data;
}

Frame StuckParts::present_value(FrameId id) {
    if (const Claims& claims = claims_[id.raw()]; !claims.empty()) return claims.back().second;
    const MessageInfo& part = *rig_.messages().find(id);
    if (part.medium != MessageInfo::Medium::wire_to_plant) return rig_.plant().read(id);
    return rig_.wires().value(part).value_or(part.initial.classic());
}

void StuckParts::apply(FrameId id) {
    const Claims& claims = claims_[id.raw()];
    rig_.plant().stick(id, claims.empty() ? nullptr : &claims.back().second);
    rig_.plant().readings_changed();
    const MessageInfo* part = rig_.messages().find(id);
    const MessageInfo* wire = part->is_wire() ? part : rig_.messages().find(part->twin);
    if (wire != nullptr && wire->medium == MessageInfo::Medium::wire_from_plant)
        rig_.wires().publish(wire->id);
}

}  // namespace liftbench::bench
