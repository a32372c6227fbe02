#include <liftbench/firmware/controllers/lantern_control.hpp>

namespace liftbench::firmware {

LanternControl::LanternControl(Runtime& runtime, Direction direction)
    : direction_{direction},
      hoistway_{runtime},
      doors_{runtime},
      desired_{runtime.network().register_time_triggered(msg::desired_floor())},
      lantern_{runtime.wires().publish(msg::car_lantern(direction))} {}

void LanternControl::step() {
    const std::optional<Floor> here = hoistway_.floor();
    lantern_.set(here && doors_.any_not_closed() && desired_.heard() &&
                 desired_.value().announced(*here) == direction_);
}

}  // namespace liftbench::firmware
