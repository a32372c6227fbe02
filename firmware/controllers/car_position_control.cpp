#include <liftbench/firmware/controllers/car_position_control.hpp>

namespace liftbench::firmware {

CarPositionControl::CarPositionControl(Runtime& runtime)
    : layout_{runtime.config().layout},
      position_{runtime.network().register_time_triggered(msg::car_level_position())},
      indicator_{runtime.wires().publish(msg::car_position_indicator())} {}

void CarPositionControl::step() {
    if (!position_.fresh()) return;
    const Floor nearest = layout_.nearest(position_.value());
    shown_ = shown_ ? shown_->next(shown_->towards(nearest)) : nearest;
    indicator_.set(*shown_);
}

}  // namespace liftbench::firmware
