#pragma once

#include <functional>

#include "emulator/chip/pins.hpp"

namespace liftbench::emulator::stm32f1 {

class GpioPort final : public Peripheral {
public:
    GpioPort(Chip& chip, char port, Pins& pins);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    /// The debug port has these pins, whatever the registers say.
    void lend_to_debug_port(std::uint32_t lent);

private:
    std::uint32_t output_after(std::uint32_t offset, std::uint32_t value) const;
    void write_configuration(std::uint32_t offset, std::uint32_t value);
    void write_lock(std::uint32_t value);
    std::uint32_t mode_of(unsigned number) const;
    void apply(std::uint32_t numbers);

    char port_;
    Pins& pins_;
    std::uint32_t lent_ = 0;
    unsigned lock_step_ = 0;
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
