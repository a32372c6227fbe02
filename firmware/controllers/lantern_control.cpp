#include <liftbench/firmware/controllers/lantern_control.hpp>

namespace liftbench::firmware {

LanternControl::LanternControl(Runtime& runtime, Direction direction)
    : direction_{direction},
      hoistway_{runtime},
      doors_{runtime},
      scale_{runtime},
      desired_{runtime.network().register_time_triggered(msg::desired_floor())},
      lantern_{runtime.wires().publish(msg::car_lantern(direction))} {}

void LanternControl::step() {
    const std::optional<Floor> here = hoistway_.floor();
    // The lantern would go dark just as that door opens, before it is heard to.
    if (here && about_to_open(*here)) return;
    lantern_.set(here && doors_.any_not_closed() && desired_.heard() &&
                 desired_.value().announced(*here) == direction_);
}

bool LanternControl::about_to_open(Floor here) const {
    const DesiredFloor desired = desired_.value();
    const bool named = desired.floor == here && desired.hallway != Hallway::none;
    return !doors_.any_not_closed() && desired.announced(here) == direction_ &&
           (named || scale_.overloaded());
}

}  // namespace liftbench::firmware
