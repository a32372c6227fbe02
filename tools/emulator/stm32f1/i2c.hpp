#pragma once

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator::stm32f1 {

/// The I²C of the STM32F1 on an idle bus with nothing attached, so no address is acknowledged. Its
/// interrupt lines are those for events and for errors.
class I2c final : public Peripheral {
public:
    explicit I2c(Chip& chip);

    bool write(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    Time next_event() const override { return clock().time_of(done_at_); }
    void advance() override;
    std::uint32_t interrupts() const override;

private:
    enum class Action : std::uint8_t { start, byte, stop };

    void begin(Action action, Ticks bits);
    void begin_requested();

    Action action_ = Action::start;
    Ticks done_at_ = no_tick;
};

}  // namespace liftbench::emulator::stm32f1
