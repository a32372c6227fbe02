#include <liftbench/firmware/controllers/button_control.hpp>

namespace liftbench::firmware {

ButtonControl::ButtonControl(Runtime& runtime, Button button)
    : button_{button},
      pressed_{runtime.wires().register_time_triggered(msg::call(button))},
      at_landing_{runtime.network().register_time_triggered(msg::at_floor(button.landing))},
      desired_{runtime.network().register_time_triggered(msg::desired_floor())},
      door_{runtime, button.landing.hallway},
      lamp_{runtime.wires().publish(msg::lamp(button))},
      call_{runtime.network().publish(msg::call(button))} {
    runtime.wires().register_event_triggered(msg::call(button), *this);
}

void ButtonControl::step() {
    update();
    if (press_steps_ > 0) --press_steps_;
}

void ButtonControl::update() {
    pending_ = (pending_ || pressed()) && !served();
    lamp_.set(pending_);
    call_.set(pending_);
}

// A press counts for two steps, since a door that has just shut may not yet have been heard to.
void ButtonControl::on_message(const Frame& /*frame*/) {
    if (pressed_.value()) press_steps_ = 2;
    update();
}

bool ButtonControl::served() const {
    if (!surely(at_landing_) || !door_.not_closed()) return false;
    if (button_.in_car()) return true;
    return desired_.value().announced(button_.landing.floor) != opposite(button_.direction);
}

}  // namespace liftbench::firmware
