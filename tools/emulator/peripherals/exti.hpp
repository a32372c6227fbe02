#pragma once

#include "emulator/chip/pins.hpp"
#include "emulator/chip/triggers.hpp"
#include "emulator/core/system_control.hpp"

namespace liftbench::emulator {

/// The external interrupts and events. Lines 0 to 15 each follow a pin, and each line has an
/// interrupt line.
class Exti final : public Peripheral, private Pins::Listener {
public:
    Exti(Chip& chip, unsigned lines, Pins& pins, Triggers& triggers, SystemControl& system);

    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t interrupts() const override;

    void edge(unsigned line, bool rising);

private:
    void pin_changed(Pin changed_pin, bool high) override;
    bool senses(Pin sensed) const override;
    void rewired() override { pins_.senses_change(); }
    void fire(unsigned line);

    Pins& pins_;
    Triggers& triggers_;
    SystemControl& system_;
};

}  // namespace liftbench::emulator
