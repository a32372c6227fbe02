#pragma once

#include "emulator/chip/pins.hpp"
#include "emulator/chip/triggers.hpp"
#include "emulator/core/system_control.hpp"

namespace liftbench::emulator {

/// The external interrupts and events. Lines 0 to 15 each follow a pin, and each line has an
/// interrupt line.
class Exti final : public Peripheral, private Pins::Listener {
public:
    /// `lines` has a bit for each line that has edges to choose. `more` adds registers, or replaces
    /// them.
    Exti(Chip& chip, std::uint32_t lines, Pins& pins, Triggers& triggers, SystemControl& system,
         std::span<const Register> more = {});

    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t interrupts() const override;

    void edge(unsigned line, bool rising);

    /// The pins of lines 0 to 15, from the four EXTICR registers.
    static std::vector<Pin> pins_chosen_by(const std::array<std::uint32_t, 4>& registers);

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
