#pragma once

#include <functional>

#include "emulator/peripherals/gpio_port.hpp"

namespace liftbench::emulator::stm32g4 {

class Gpio final : public GpioPort {
public:
    /// `on_change` is called when a pin has another alternate function.
    Gpio(Chip& chip, char port, Pins& pins, std::function<void()> on_change);

    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;

    /// Nothing unless the pin is in alternate mode.
    std::optional<std::uint32_t> function_of(unsigned number) const;

private:
    Fields fields_of(std::uint32_t offset) const override;
    PinSetUp set_up_of(unsigned number) const override;
    void configured(std::uint32_t numbers) override;

    std::function<void()> on_change_;
    std::array<std::optional<std::uint32_t>, Pin::per_port> functions_{};  // as last told
};

/// SYSCFG, which says which pins EXTI has.
class SystemConfiguration final : public Peripheral {
public:
    SystemConfiguration(Chip& chip, Peripheral& exti);

    bool write(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

private:
    void route_exti();

    Peripheral& exti_;
};

}  // namespace liftbench::emulator::stm32g4
