#include <liftbench/bench/faults/hardware.hpp>

namespace liftbench::bench {

void Outages::begin(const Fault& fault) {
    for (const NodeIndex node : fault.nodes) {
        Outage& outage = outages_[node];
        outage.lost_power = outage.lost_power || fault.kind == Fault::Kind::power_off;
        if (++outage.faults > 1) continue;
        rig_.node(node).power_off();
        rig_.bus().set_powered(rig_.endpoint_of(node), false);
    }
}

void Outages::end(const Fault& fault) {
    for (const NodeIndex node : fault.nodes) {
        Outage& outage = outages_[node];
        if (--outage.faults > 0) continue;
        rig_.bus().set_powered(rig_.endpoint_of(node), true);
        rig_.node(node).power_on(std::exchange(outage.lost_power, false) ? ResetCause::power
                                                                         : ResetCause::pin);
        rig_.after(rig_.spec().building.service.fault_grace,
                   [this, node, starts = rig_.node(node).health().starts] {
                       if (outages_[node].faults == 0 && rig_.node(node).health().starts == starts)
                           darken_lamps(node);
                   });
    }
}

// Monitors ignore a lamp at rest, but one that its node has not written by now is simply dark.
void Outages::darken_lamps(NodeIndex node) {
    for (const MessageInfo& wire : rig_.messages().wires()) {
        const Type type = wire.type->type;
        const bool lamp =
            type == Type::car_light || type == Type::hall_light || type == Type::car_lantern;
        if (lamp && wire.node == node && !rig_.wires().value(wire))
            rig_.lift().write(initial_frame(wire.id));
    }
}

void StuckParts::begin(const Fault& fault, const void* owner) {
    for (std::size_t i = 0; i < fault.ids.size(); ++i) {
        const FrameId id = fault.ids[i];
        const Frame value = fault.values.empty() ? present_value(id) : fault.values[i];
        claims_[id.raw()].emplace_back(owner, value);
    }
    for (const FrameId id : fault.ids) apply(id);
}

void StuckParts::end(const Fault& fault, const void* owner) {
    for (const FrameId id : fault.ids) {
        std::erase_if(claims_[id.raw()], [&](const auto& claim) { return claim.first == owner; });
        apply(id);
    }
}

bool StuckParts::differs(FrameId id) {
    const Frame& stuck = claims_[id.raw()].back().second;
    const Type type = type_of(id);
    if (type == Type::car_call || type == Type::hall_call) return true;
    const MessageInfo& part = *rig_.messages().find(id);
    if (part.type->wire == Wire::to_plant) {
        const MessageInfo& wire = *rig_.messages().find(wire_id(id));
        return rig_.wires().value(wire).value_or(initial_frame(id)).data != stuck.data;
    }
    // Freeing a sensor tells nobody, so this has no other effect.
    rig_.lift().stick(id, nullptr);
    const Frame truth = rig_.lift().read(id);
    rig_.lift().stick(id, &stuck);
    return truth.data != stuck.data;
}

Frame StuckParts::present_value(FrameId id) {
    if (const Claims& claims = claims_[id.raw()]; !claims.empty()) return claims.back().second;
    const MessageInfo& part = *rig_.messages().find(id);
    if (part.type->wire != Wire::to_plant) return rig_.lift().read(id);
    return rig_.wires().value(part).value_or(initial_frame(id));
}

void StuckParts::apply(FrameId id) {
    const Claims& claims = claims_[id.raw()];
    rig_.lift().stick(id, claims.empty() ? nullptr : &claims.back().second);
    rig_.sensors().look_again();
    if (find_type(id)->wire == Wire::from_plant) rig_.wires().publish(wire_id(id));
}

}  // namespace liftbench::bench
