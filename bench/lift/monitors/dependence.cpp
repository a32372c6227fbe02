#include <liftbench/bench/lift/monitors/dependence.hpp>

namespace liftbench::bench {
namespace {

constexpr std::uint64_t set_of(std::initializer_list<Type> types) {
    std::uint64_t set = 0;
    for (const Type type : types) set |= std::uint64_t{1} << index_of(type);
    return set;
}

constexpr std::uint64_t place_types =
    set_of({Type::at_floor, Type::car_level_position, Type::drive_speed, Type::drive});
constexpr std::uint64_t motion_types =
    place_types | set_of({Type::level, Type::hoistway_limit, Type::emergency_brake});
constexpr std::uint64_t door_types =
    set_of({Type::door_closed, Type::door_opened, Type::door_reversal, Type::door_motor});
constexpr std::uint64_t load_types = set_of({Type::car_weight, Type::car_weight_alarm});
constexpr std::uint64_t order_types = set_of({Type::desired_floor, Type::desired_dwell});
constexpr std::uint64_t call_types = set_of({Type::car_call, Type::hall_call});
constexpr std::uint64_t lantern_types = set_of({Type::car_lantern});

}  // namespace

LiftDependence LiftDependence::of_stop() {
    return LiftDependence{motion_types | door_types | load_types | order_types | call_types};
}

LiftDependence LiftDependence::of_speed() {
    return LiftDependence{motion_types | door_types | load_types | order_types};
}

LiftDependence LiftDependence::of_opening(Landing landing) {
    return of_speed().near(call_types, landing);
}

LiftDependence LiftDependence::of_nudging(Hallway hallway) {
    return LiftDependence{place_types}.near(door_types, {Floor{1}, hallway});
}

LiftDependence LiftDependence::of_lantern(Hallway hallway) {
    return LiftDependence{place_types | load_types | order_types | lantern_types |
                          set_of({Type::door_closed})}
        .near(door_types, {Floor{1}, hallway});
}

LiftDependence LiftDependence::of_indicator() {
    return LiftDependence{place_types | set_of({Type::car_position_indicator})};
}

// A button that believes its door to be open need not light its lamp.
LiftDependence LiftDependence::of_lighting(Button button) {
    return of_knowing(button).near(door_types | set_of({Type::at_floor}), button.landing);
}

LiftDependence LiftDependence::of_darkening(Button button) {
    return (button.in_car() ? LiftDependence{place_types}.near(door_types, button.landing)
                            : of_lantern(button.landing.hallway))
        .own(button);
}

// The other hallway's door can keep the car from leaving, but not this door from opening.
LiftDependence LiftDependence::of_serving(Button button, bool car_is_there) {
    if (!car_is_there) return of_speed().own(button);
    return LiftDependence{motion_types | load_types | order_types | set_of({Type::door_closed})}
        .near(door_types, button.landing)
        .own(button);
}

LiftDependence LiftDependence::of_knowing(Button button) { return LiftDependence{0}.own(button); }

LiftDependence LiftDependence::of_starting(const MessageInfo& message) {
    switch (find_type(message.id)->shape) {
    case Shape::leaf: return LiftDependence{0}.near(door_types, indices_of(message.id).landing());
    case Shape::landing:
    case Shape::hall_button: return LiftDependence{0};
    default: return LiftDependence{set_of({Type::at_floor, Type::car_level_position})};
    }
}

LiftDependence LiftDependence::of_echoing_speed() { return LiftDependence{place_types}; }

LiftDependence& LiftDependence::near(Types types, Landing landing) {
    near_ = types;
    landing_ = landing;
    return *this;
}

LiftDependence& LiftDependence::own(Button button) {
    button_ = button;
    return *this;
}

bool LiftDependence::on(FrameId id) const {
    const MessageType* type = find_type(id);
    if (type == nullptr) return false;
    const Types bit = set_of({type->type});
    if ((anywhere_ & bit) != 0) return true;
    const Indices at = indices_of(id);
    if (button_ && (bit & (call_types | set_of({Type::car_light, Type::hall_light}))) != 0 &&
        at.button() == *button_)
        return true;
    return (near_ & bit) != 0 && at.hallway == landing_.hallway &&
           (type->shape == Shape::leaf || at.floor == landing_.floor);
}

}  // namespace liftbench::bench
