#pragma once

#include <functional>

#include "emulator/stm32f1/power_control.hpp"

namespace liftbench::emulator::stm32f1 {

enum class ClockDomain : std::uint8_t { none, ahb, apb1, apb2, apb1_timers, apb2_timers, adc, rtc };

/// A peripheral's bit in the enable and reset registers of its bus.
struct Gate {
    ClockDomain domain = ClockDomain::none;
    std::optional<unsigned> bit;

    /// The name of its enable register.
    const char* name() const;
};

/// The RCC. Oscillators and the PLL are ready only after their start-up times.
class ClockTree final : public Peripheral {
public:
    struct Oscillator {
        std::uint32_t hz = 0;
        bool is_crystal = false;  ///< or else the board has a clock, and may have a crystal too
    };

    ClockTree(Chip& chip, const PowerControl& power, Oscillator external,
              std::function<void()> on_change);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;
    void lose_power() override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;

    void record_reset(Reset cause);

    /// Stop and standby mode halt the fast oscillators. The chip wakes on the internal one.
    void halt();
    void resume();

    std::uint32_t system_hz() const;
    std::uint32_t hz(ClockDomain domain) const;
    bool enabled(const Gate& gate) const;
    bool in_reset(const Gate& gate) const;
    bool backup_in_reset() const;
    bool internal_oscillator_on() const;
    bool runs_on_internal_oscillator() const;

private:
    /// In the order of their flags in CIR.
    enum Source : std::uint8_t { lsi, lse, hsi, hse, pll };

    struct Starting {
        bool on = false;
        Time ready_at = never;
        bool ready = false;
    };

    void switch_source(Source source, bool on, Duration start_up);
    void write_control(std::uint32_t value);
    void write_configuration(std::uint32_t value);
    void write_backup_control(std::uint32_t value);
    Source pll_source() const;
    unsigned apb_shift(unsigned position) const;
    std::uint32_t rtc_hz() const;

    const PowerControl& power_;
    Oscillator external_;
    std::function<void()> on_change_;
    std::array<Starting, 5> sources_{};
    Source system_source_ = hsi;
    bool halted_ = false;
    Time apb1_fails_at_ = never;
};

}  // namespace liftbench::emulator::stm32f1
