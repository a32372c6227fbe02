#include <liftbench/bench/monitors/dependence.hpp>

namespace liftbench::bench {

const Dependence::Types Dependence::place =
    set_of({Type::at_floor, Type::car_level_position, Type::drive_speed, Type::drive});
const Dependence::Types Dependence::motion =
    place | set_of({Type::level, Type::hoistway_limit, Type::emergency_brake});
const Dependence::Types Dependence::doors =
    set_of({Type::door_closed, Type::door_opened, Type::door_reversal, Type::door_motor});
const Dependence::Types Dependence::load = set_of({Type::car_weight, Type::car_weight_alarm});
const Dependence::Types Dependence::orders = set_of({Type::desired_floor, Type::desired_dwell});
const Dependence::Types Dependence::calls = set_of({Type::car_call, Type::hall_call});
const Dependence::Types Dependence::lanterns = set_of({Type::car_lantern});

Dependence Dependence::of_stop() { return Dependence{motion | doors | load | orders | calls}; }

Dependence Dependence::of_speed() { return Dependence{motion | doors | load | orders}; }

Dependence Dependence::of_opening(Landing landing) { return of_speed().near(calls, landing); }

Dependence Dependence::of_nudging(Hallway hallway) {
    return Dependence{place}.near(doors, {Floor{1}, hallway});
}

Dependence Dependence::of_lantern(Hallway hallway) {
    return Dependence{place | load | orders | lanterns | set_of({Type::door_closed})}.near(
        doors, {Floor{1}, hallway});
}

Dependence Dependence::of_indicator() {
    return Dependence{place | set_of({Type::car_position_indicator})};
}

// A button that believes its door to be open need not light its lamp.
Dependence Dependence::of_lighting(Button button) {
    return of_knowing(button).near(doors | set_of({Type::at_floor}), button.landing);
}

Dependence Dependence::of_darkening(Button button) {
    return (button.in_car() ? Dependence{place}.near(doors, button.landing)
                            : of_lantern(button.landing.hallway))
        .own(button);
}

// The other hallway's door can keep the car from leaving, but not this door from opening.
Dependence Dependence::of_serving(Button button, bool car_is_there) {
    if (!car_is_there) return of_speed().own(button);
    return Dependence{motion | load | orders | set_of({Type::door_closed})}
        .near(doors, button.landing)
        .own(button);
}

Dependence Dependence::of_knowing(Button button) { return Dependence{0}.own(button); }

Dependence Dependence::of_starting(const MessageInfo& message) {
    switch (message.type->shape) {
    case Shape::leaf: return Dependence{0}.near(doors, indices_of(message.id).landing());
    case Shape::landing:
    case Shape::hall_button: return Dependence{0};
    default: return Dependence{set_of({Type::at_floor, Type::car_level_position})};
    }
}

Dependence Dependence::of_echoing_speed() { return Dependence{place}; }

Dependence& Dependence::near(Types types, Landing landing) {
    near_ = types;
    landing_ = landing;
    return *this;
}

Dependence& Dependence::own(Button button) {
    button_ = button;
    return *this;
}

bool Dependence::on(FrameId id) const {
    const MessageType* type = find_type(id);
    if (type == nullptr) return false;
    const Types bit = set_of({type->type});
    if ((anywhere_ & bit) != 0) return true;
    const Indices at = indices_of(id);
    if (button_ && (bit & (calls | set_of({Type::car_light, Type::hall_light}))) != 0 &&
        at.button() == *button_)
        return true;
    return (near_ & bit) != 0 && at.hallway == landing_.hallway &&
           (type->shape == Shape::leaf || at.floor == landing_.floor);
}

}  // namespace liftbench::bench
