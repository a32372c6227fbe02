#pragma once

#include <functional>

#include "emulator/stm32g4/power_control.hpp"

namespace liftbench::emulator::stm32g4 {

/// The enable registers, by their offsets.
enum class GateRegister : std::uint8_t {
    none = 0,
    ahb1 = 0x48,
    ahb2 = 0x4C,
    apb1 = 0x58,
    apb1_second = 0x5C,
    apb2 = 0x60,
};

/// What a peripheral counts. From `serial` on, a field of CCIPR chooses it.
enum class Kernel : std::uint8_t { bus, timer, rtc, serial, i2c, fdcan, adc, rng };

/// A peripheral's bit in the enable and reset registers, and its clock.
struct Gate {
    GateRegister in = GateRegister::none;
    unsigned bit = 0;
    Kernel kernel = Kernel::bus;
    unsigned choice_bit = 0;  ///< in CCIPR, and from 32 in CCIPR2

    /// The name of its enable register.
    const char* name() const;
};

/// The RCC. Oscillators and the PLL are ready only after their start-up times.
class ClockTree final : public Peripheral {
public:
    struct Oscillator {
        std::uint32_t hz = 0;
        bool is_crystal = false;  ///< or else it may be either a crystal or a clock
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

    /// Stop and standby mode halt the fast oscillators. The chip wakes on HSI16.
    void halt();
    void resume();
    bool halted() const { return halted_; }

    /// Stops the chip if the system clock is more than the regulator can supply.
    void check_system_clock() const;

    std::uint32_t core_hz() const;
    /// HSI16 counts as running in stop mode, for a peripheral that can ask for it.
    std::uint32_t hz(const Gate& gate) const;
    bool enabled(const Gate& gate) const;
    bool in_reset(const Gate& gate) const;
    bool backup_in_reset() const;

    /// What FDCANSEL chooses, for messages.
    std::string_view fdcan_source() const;
    bool fdcan_runs_on_internal_oscillator() const;

private:
    /// By the places of their flags in CIFR.
    enum Source : std::uint8_t { lsi, lse, hsi = 3, hse, pll, hsi48 = 10 };

    struct Starting {
        bool on = false;
        Time ready_at = never;
        bool ready = false;
    };

    void switch_source(Source source, bool on, Duration start_up);
    void write_control(std::uint32_t value);
    void write_pll(std::uint32_t value);
    void write_backup_control(std::uint32_t value);
    void check_pll() const;
    std::optional<Source> pll_source() const;
    Source root_of(Source source) const;
    std::uint32_t source_hz(Source source) const;
    double pll_input_hz() const;
    std::uint32_t pll_output_hz(unsigned enable_bit) const;
    std::uint32_t system_hz() const;
    unsigned apb_shift(GateRegister in) const;
    unsigned choice_at(unsigned bit) const;

    const PowerControl& power_;
    Oscillator external_;
    std::function<void()> on_change_;
    std::array<Starting, hsi48 + 1> sources_{};
    Source system_source_ = hsi;
    bool halted_ = false;
};

}  // namespace liftbench::emulator::stm32g4
