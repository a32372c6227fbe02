#include <algorithm>
#include <cmath>
#include <memory>

#include <liftbench/can_db/lift/message_set.hpp>
#include <liftbench/can_db/lift/names.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

std::optional<std::size_t> node_of(FrameId id, std::span<const LiftNode> nodes) {
    const std::optional<ControllerId> controller = controller_of(id);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (controller ? std::ranges::count(nodes[i].controllers, *controller) > 0
                       : type_of(id) == Type::node_status && instance_of(id) == nodes[i].number) {
            return i;
        }
    }
    return std::nullopt;
}

MessageInfo::Sender sender_of(const MessageType& type) {
    switch (type.sender) {
    case Sender::plant: return MessageInfo::Sender::plant;
    case Sender::optional_echo: return MessageInfo::Sender::optional_echo;
    case Sender::each_node: return MessageInfo::Sender::node_status;
    case Sender::controller: break;
    }
    return MessageInfo::Sender::node;
}

MessageInfo::Traits traits_of(const MessageType& type, bool wire) {
    using enum Type;
    const bool call = type.type == car_call || type.type == hall_call;
    const bool display = type.type == car_lantern || type.type == car_position_indicator;
    return {.motor = type.drives_motor(),
            .button = call,
            .continuous = type.type == drive_speed || type.type == car_level_position,
            .can_stick = !display && wire != (type.sender == Sender::plant),
            .quiet_when_zero = call || type.type == at_floor,
            .any_sender = type.type == emergency_brake,
            .dispensable = type.type == desired_dwell};
}

MessageInfo describe(FrameId id, const MessageType& type, int floors) {
    MessageInfo message;
    message.id = id;
    message.name = name_of(id);
    message.length = type.length();
    for (const Field& field : type.fields) message.signals.push_back(signal_of(field, floors));
    message.family = type.name;
    message.sender = sender_of(type);
    message.usual_period = type.period;
    message.on_change = type.on_change;
    message.at_rest = initial_frame(id);
    message.initial = BusFrame::from(message.at_rest);
    if (type.type == Type::car_position_indicator) message.at_rest.data = {};
    message.traits = traits_of(type, is_wire(id));
    return message;
}

std::string_view floor_hint(std::string_view name) {
    const bool below_lowest = matches("*_-[0-9]*_*", name) || matches("*_0_*", name);
    return below_lowest ? "floors count from 1, which is the lowest; " : "";
}

}  // namespace

dbc::Signal signal_of(const Field& field, int floors) {
    using Kind = dbc::Signal::Kind;
    dbc::Signal signal{.name = std::string{field.name},
                       .unit = std::string{field.unit},
                       .first_bit = std::size_t{8} * field.offset,
                       .bits = std::size_t{8} * field.size,
                       .factor = 1 / std::pow(10.0, field.decimals),
                       .least = field.minimum(),
                       .most = field.maximum(floors)};
    switch (field.kind) {
    case Field::Kind::number: break;
    case Field::Kind::signed_number: signal.type = dbc::Signal::Type::signed_integer; break;
    case Field::Kind::flag: signal.kind = Kind::flag; break;
    case Field::Kind::floor:
        signal.kind = Kind::ordinal;
        signal.counts = "floor";
        break;
    case Field::Kind::choice: {
        dbc::Labels labels;
        for (const std::string_view choice : field.choices)
            labels.emplace(std::ssize(labels), choice);
        signal.kind = Kind::choice;
        signal.labels = std::make_shared<const dbc::Labels>(std::move(labels));
    }
    }
    return signal;
}

std::optional<MessageInfo> catalogue_message(FrameId id) {
    const MessageType* type = find_type(id);
    if (type == nullptr) return std::nullopt;
    return describe(id, *type, Floor::highest);
}

MessageSet lift_messages(const Layout& layout, std::span<const LiftNode> nodes,
                         std::span<const DeclaredPeriod> declared) {
    std::vector<MessageInfo> messages;
    for (const MessageType& type : catalogue) {
        for (int i = 0; i <= UINT8_MAX; ++i) {
            const auto instance = static_cast<std::uint8_t>(i);
            if (!exists(type.shape, instance, layout)) continue;
            const FrameId id = network_id(type.type, instance);
            const std::optional<std::size_t> node = node_of(id, nodes);
            if (type.sender == Sender::each_node && !node) continue;

            MessageInfo& message = messages.emplace_back(describe(id, type, layout.floors));
            message.node = node;
            message.period = period_of(id, declared);
            if (type.wire == Wire::none) continue;
            message.twin = wire_id(id);

            MessageInfo& wire = messages.emplace_back(describe(wire_id(id), type, layout.floors));
            wire.node = node;
            wire.twin = id;
            wire.medium = type.wire == Wire::to_plant ? MessageInfo::Medium::wire_to_plant
                                                      : MessageInfo::Medium::wire_from_plant;
        }
    }
    return MessageSet{std::move(messages), {"this building", floor_hint}};
}

}  // namespace liftbench
