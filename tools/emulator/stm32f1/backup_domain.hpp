#pragma once

// The backup domain outlasts a reset. The board has no battery, so it does not outlast the power.

#include <functional>

#include "emulator/stm32f1/power_control.hpp"

namespace liftbench::emulator::stm32f1 {

/// The BKP block, without tamper detection.
class BackupRegisters final : public Peripheral {
public:
    BackupRegisters(Chip& chip, const PowerControl& power, unsigned count);

    bool write(std::uint32_t offset, std::uint32_t value) override;
    void reset() override {}
    void lose_power() override { reset_registers(); }

private:
    const PowerControl& power_;
};

class RealTimeClock final : public Peripheral {
public:
    RealTimeClock(Chip& chip, const PowerControl& power, std::function<void()> on_alarm);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    void reset() override;
    void lose_power() override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;

private:
    std::uint32_t pair_at(std::uint32_t high) const { return reg(high) << 16 | reg(high + 4); }
    void write_flags(std::uint32_t value);
    void count_second();

    const PowerControl& power_;
    std::function<void()> on_alarm_;
    Ticks second_at_ = no_tick;
    Ticks synchronised_at_ = no_tick;
    Ticks written_at_ = no_tick;
    bool configured_ = false;  // something was written since CNF was set
};

}  // namespace liftbench::emulator::stm32f1
