#pragma once

// The backup domain outlasts a reset. The board has no battery, so it does not outlast the power.

#include "emulator/peripherals/exti.hpp"
#include "emulator/stm32g4/power_control.hpp"

namespace liftbench::emulator::stm32g4 {

/// The TAMP block's backup registers, without tamper detection.
class BackupRegisters final : public Peripheral {
public:
    BackupRegisters(Chip& chip, const PowerControl& power);

    bool write(std::uint32_t offset, std::uint32_t value) override;
    void reset() override {}
    void lose_power() override { reset_registers(); }

private:
    const PowerControl& power_;
};

/// The calendar, its two alarms to the second, and the wake-up timer. Calibration has no effect.
class RealTimeClock final : public Peripheral {
public:
    RealTimeClock(Chip& chip, PowerControl& power, Exti& exti);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    void reset() override {}
    void lose_power() override;

    Time next_event() const override { return clock().time_of(std::min(second_at_, wakes_at_)); }
    void advance() override;

private:
    Ticks ticks_in_a_step() const;
    Ticks ticks_in_a_second() const;
    Ticks wake_up_period() const;
    std::uint32_t raised() const;
    void configure(std::uint32_t offset, std::uint32_t value);
    void count_second();
    void count_day();
    bool alarm_matches(std::uint32_t alarm) const;
    void tell_of_flags(std::uint32_t raised_before);

    PowerControl& power_;
    Exti& exti_;
    unsigned keys_ = 0;  // how many of the two have been written
    Ticks second_at_ = no_tick;
    Ticks wakes_at_ = no_tick;
};

}  // namespace liftbench::emulator::stm32g4
