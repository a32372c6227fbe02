#pragma once

#include <functional>

#include "emulator/peripherals/gpio_port.hpp"

namespace liftbench::emulator::stm32f1 {

class Gpio final : public GpioPort {
public:
    Gpio(Chip& chip, char port, Pins& pins);

    /// The debug port has these pins, whatever the registers say.
    void lend_to_debug_port(std::uint32_t lent);

private:
    Fields fields_of(std::uint32_t offset) const override;
    PinSetUp set_up_of(unsigned number) const override;
    void latched(std::uint32_t numbers) override;
    std::uint32_t mode_of(unsigned number) const;

    std::uint32_t lent_ = 0;
};

/// Says which pins the peripherals, EXTI and the debug port have.
class Afio final : public Peripheral {
public:
    Afio(Chip& chip, std::function<void()> on_change);

    bool write(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    std::uint32_t remap() const;
    std::vector<Pin> exti_pins() const;
    /// The pins of a port that JTAG and SWD have.
    std::uint32_t debug_pins(char port) const;

private:
    std::function<void()> on_change_;
    std::uint32_t debug_choice_ = 0;  // SWJ_CFG, which cannot be read
};

}  // namespace liftbench::emulator::stm32f1
