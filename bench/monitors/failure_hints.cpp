#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/monitors/failure_hints.hpp>
#include <liftbench/can_db/core/messages.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t most_ids_warned_of = 8;

std::string_view command_of(const plant::Leaf& leaf) {
    const std::optional<DoorCommand>& command = leaf.command();
    return command ? fields::door_commands.at(index_of(*command)) : "at rest";
}

}  // namespace

FailureHints::FailureHints(Rig& rig, Warn warn) : rig_{rig}, warn_{std::move(warn)} {
    rig.bus().watch(*this);
    rig.wires().watch(*this);
    const std::vector<DeclaredPeriod>& periods = rig.spec().bench.periods;
    const auto once = std::ranges::find(periods, on_events, &DeclaredPeriod::period);
    if (once != periods.end() && rig.spec().drop_percent > 0) {
        warn_(fmt::format("{} is sent on events only, so nothing makes up for a dropped frame",
                          name_of(once->id)));
    }
}

std::string FailureHints::describe_lift() const {
    const plant::Lift& lift = rig_.lift();
    const plant::Car& car = lift.car();
    std::string text =
        fmt::format("The car is {} at {:.3f} m (floor {})", car.moving() ? "moving" : "standing",
                    car.position(), car.nearest_floor().number());
    for (const Hallway hallway : front_and_back) {
        if (!lift.building().layout.has(hallway)) continue;
        const plant::Door& door = lift.door(hallway);
        text += fmt::format("; the {} door is {}, with motors {} and {}", name_of(hallway),
                            door.closed() ? "closed" : fmt::format("{:.0f}% open", door.gap()),
                            command_of(door.leaf(Side::left)), command_of(door.leaf(Side::right)));
    }
    if (!desired_floor_) return text + "; no DesiredFloor was sent";
    const auto desired = decode<DesiredFloor>(*desired_floor_);
    return fmt::format("{}; DesiredFloor is {} {} {}", text, desired.floor.number(),
                       name_of(desired.hallway), name_of(desired.direction));
}

void FailureHints::warn_of_idle_motors() const {
    for (const MessageInfo& wire : rig_.messages().wires()) {
        if (!wire.type->drives_motor() || !wire.node || rig_.wires().written(wire)) continue;
        warn_(fmt::format("node {} never wrote {} (ID {})",
                          quote(rig_.spec().bench.nodes[*wire.node].name), name_of(wire.id),
                          hex_id(wire.id)));
    }
}

bool FailureHints::watches(FrameId id) const {
    return !id.is_extended() || is_wire(id) || type_of(id) == Type::desired_floor;
}

void FailureHints::frame_ended(EndpointIndex sender, const Frame& frame, Fate /*fate*/) {
    const FrameId meant = FrameId::extended(frame.id.number());
    const MessageInfo* message = rig_.messages().find(meant);
    if (message == nullptr || !message->node || frame.id.is_remote() ||
        rig_.endpoint_of(*message->node) != sender) {
        return;
    }
    if (frame.id != meant) {
        warn_once(frame.id,
                  fmt::format("{} sent the 11-bit ID {}; if that is {}, it needs the extended flag",
                              rig_.endpoint_name(sender), hex_id(frame.id), name_of(meant)));
    } else if (is_wire(meant)) {
        if (rig_.spec().bench.nodes[*message->node].wires_on_bus()) return;
        warn_once(frame.id, fmt::format("{} sent {} on the bus; wires go on $LIFTBENCH_WIRES",
                                        rig_.endpoint_name(sender), name_of(meant)));
    } else if (message->type->type == Type::desired_floor &&
               field_out_of_range(*message->type, frame, Floor::highest) == nullptr) {
        desired_floor_ = frame;
    }
}

void FailureHints::wire_stray(const Frame& frame) {
    const MessageInfo* meant = rig_.messages().find(wire_id(FrameId::extended(frame.id.number())));
    if (meant == nullptr) return;
    warn_once(meant->id,
              meant->id == frame.id
                  ? fmt::format("{} was written by a node that it does not belong to, and ignored",
                                name_of(meant->id))
                  : fmt::format("ID {} on the wires means nothing; {} has the extended ID {}",
                                hex_id(frame.id), name_of(meant->id), hex_id(meant->id)));
}

void FailureHints::warn_once(FrameId id, const std::string& text) {
    if (warned_.size() < most_ids_warned_of && warned_.insert(id.raw()).second) warn_(text);
}

}  // namespace liftbench::bench
