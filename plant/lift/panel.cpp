#include <utility>

#include <liftbench/plant/lift/panel.hpp>

namespace liftbench::plant {

Panel::Panel(const LiftEvents& events) : events_{events} { lamps_.fill(false); }

void Panel::press(Button button) {
    if (++fingers_[button.index()] == 1) events_.tell(&LiftListener::button_changed, button);
}

void Panel::release(Button button) {
    if (--fingers_[button.index()] == 0) events_.tell(&LiftListener::button_changed, button);
}

void Panel::set_lamp(Button button, std::optional<bool> lit) {
    if (std::exchange(lamps_[button.index()], lit) != lit) {
        events_.tell(&LiftListener::lamp_changed, button);
    }
}

void Panel::set_lantern(Direction direction, std::optional<bool> lit) {
    if (std::exchange(lanterns_[index_of(direction)], lit) != lit) {
        events_.tell(&LiftListener::lantern_changed, direction);
    }
}

void Panel::set_indicator(std::optional<Floor> floor) {
    if (std::exchange(indicator_, floor) != floor) events_.tell(&LiftListener::indicator_changed);
}

}  // namespace liftbench::plant
