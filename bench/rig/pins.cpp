#include <utility>

#include <liftbench/bench/rig/pins.hpp>

namespace liftbench::bench {

void Pins::mount(std::size_t index, Node& node) {
    nodes_[index] = &node;
    for (auto& [place, watched] : pins_) {
        const NodePin pin = NodePin::at(place);
        if (pin.node != index) continue;
        subscribe(pin, watched);
        if (watched.drive != PinDrive{}) node.drive_pin(pin.pin, watched.drive);
    }
}

void Pins::watch(NodePin pin) {
    const auto [entry, fresh] = pins_.try_emplace(pin.place());
    if (fresh && nodes_[pin.node] != nullptr) subscribe(pin, entry->second);
}

const PinState& Pins::state(NodePin pin) const {
    static constexpr PinState floating{.floating = true};
    const auto found = pins_.find(pin.place());
    return found != pins_.end() ? found->second.state : floating;
}

void Pins::subscribe(NodePin pin, Watched& watched) {
    nodes_[pin.node]->watch_pin(pin.pin, [this, pin, &watched](const PinState& state) {
        PinState unchanged = watched.state;
        unchanged.time = state.time;
        if (state == unchanged) return;
        watched.state = state;
        for (const OnChange& callback : on_change_) callback(pin, state);
    });
}

void Pins::set(std::span<const std::pair<Signal, double>> values, const void* owner, bool stays) {
    for (const auto& [signal, value] : values) {
        const PinAspect aspect = aspect_of(*signal.field);
        watch(NodePin::at(signal.place));
        std::vector<Setting>& settings = pins_.at(signal.place).settings;
        std::erase_if(settings, [&](const Setting& each) {
            return stays && each.stays && each.aspect == aspect;
        });
        settings.push_back({aspect, value, owner, stays});
    }
    for (const auto& [signal, value] : values)
        update(NodePin::at(signal.place), pins_.at(signal.place));
}

void Pins::release(const void* owner) {
    for (auto& [place, watched] : pins_) {
        if (std::erase_if(watched.settings,
                          [&](const Setting& each) { return each.owner == owner; }) > 0)
            update(NodePin::at(place), watched);
    }
}

// A resistor counts only while nothing else drives the pin.
PinDrive Pins::drive_of(const std::vector<Setting>& settings) {
    PinDrive strong;
    PinDrive weak;
    PinDrive wave = PinDrive::wave(0.5, 1000);
    for (const auto& [aspect, value, owner, stays] : settings) {
        switch (aspect) {
        case PinAspect::level: strong = PinDrive::level(value != 0); break;
        case PinAspect::volts: strong = PinDrive::voltage(value); break;
        case PinAspect::duty: strong = wave = PinDrive::wave(value, wave.hz); break;
        case PinAspect::hz: strong = wave = PinDrive::wave(wave.duty, value); break;
        case PinAspect::open_drain:
            strong = value != 0 ? PinDrive{} : PinDrive::level(false);
            break;
        case PinAspect::pull_up:
            weak.kind = value != 0 ? PinDrive::Kind::pull_up : PinDrive::Kind::pull_down;
            break;
        }
    }
    if (strong == wave && (wave.hz < PinDrive::slowest_hz || wave.duty == 0 || wave.duty == 1))
        return PinDrive::level(wave.duty == 1);
    return strong == PinDrive{} ? weak : strong;
}

void Pins::update(NodePin pin, Watched& watched) {
    const PinDrive drive = drive_of(watched.settings);
    if (std::exchange(watched.drive, drive) == drive) return;
    if (Node* node = nodes_[pin.node]) node->drive_pin(pin.pin, drive);
    for (const OnDrive& callback : on_drive_) callback(pin, drive);
}

void Pins::on_drive(OnDrive callback) {
    for (const auto& [place, watched] : pins_) {
        if (watched.drive != PinDrive{}) callback(NodePin::at(place), watched.drive);
    }
    on_drive_.push_back(std::move(callback));
}

void Pins::for_each(const OnChange& visit) const {
    for (const auto& [place, watched] : pins_) visit(NodePin::at(place), watched.state);
}

}  // namespace liftbench::bench
