#include <fmt/format.h>

#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/lift/names.hpp>

namespace liftbench {
namespace {

std::string suffix(Shape shape, const Indices& indices) {
    const int floor = indices.floor.number();
    const char* hallway = indices.hallway == Hallway::front ? "Front" : "Back";
    const char* direction = indices.direction == Direction::up ? "Up" : "Down";
    const char* side = indices.side == Side::left ? "Left" : "Right";
    switch (shape) {
    case Shape::single: break;
    case Shape::direction: return fmt::format("_{}", direction);
    case Shape::hallway: return fmt::format("_{}", hallway);
    case Shape::leaf: return fmt::format("_{}_{}", hallway, side);
    case Shape::zone:
    case Shape::landing: return fmt::format("_{}_{}", floor, hallway);
    case Shape::hall_button: return fmt::format("_{}_{}_{}", floor, hallway, direction);
    case Shape::node: return fmt::format("_{}", indices.node);
    }
    return {};
}

}  // namespace

std::string name_of(FrameId id) {
    const MessageType* type = find_type(id);
    if (type == nullptr) return hex_id(id);
    return fmt::format("{}{}{}", is_wire(id) ? "Wire_" : "", type->name,
                       suffix(type->shape, indices_of(id)));
}

std::string name_of(ControllerId controller) {
    const ControllerType& type = controller.type();
    const Indices indices = indices_of(type.shape, controller.instance).value_or(Indices{});
    return fmt::format("{}{}", type.name, suffix(type.shape, indices));
}

std::string name_of(Landing landing) {
    return fmt::format("floor {} {}", landing.floor.number(), name_of(landing.hallway));
}

std::vector<ControllerId> controllers_of(const Layout& layout) {
    std::vector<ControllerId> controllers;
    for (const ControllerType& type : controller_types) {
        for (int i = 0; i <= UINT8_MAX; ++i) {
            const auto instance = static_cast<std::uint8_t>(i);
            if (exists(type.shape, instance, layout)) controllers.push_back({type.kind, instance});
        }
    }
    return controllers;
}

}  // namespace liftbench
