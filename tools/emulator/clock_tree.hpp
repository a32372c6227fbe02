#pragma once

#include "peripheral.hpp"

namespace liftbench::emulator {

/// A peripheral's clock gate: the number of a bit of APB1ENR, or 32 plus that of a bit of APB2ENR.
enum class Gate : std::uint8_t {
    usart2 = 17,
    usart3 = 18,
    can = 25,
    afio = 32,
    gpio_a = 34,
    gpio_b = 35,
    gpio_c = 36,
    gpio_d = 37,
    usart1 = 46,
};

/// The RCC. Oscillators and the PLL are ready only after their start-up times.
class ClockTree final : public Peripheral {
public:
    /// `reset_flags` is RCC_CSR, which outlives a reset. The board has a crystal, or else a clock.
    ClockTree(Chip& chip, std::uint32_t& reset_flags, bool crystal)
        : chip_{chip}, reset_flags_{reset_flags}, crystal_{crystal} {}

    std::optional<std::uint32_t> read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;

    /// When a switch of the system clock that is waiting for its source happens.
    Time next_event() const { return wanted() == source_ ? never : ready_at(wanted()); }
    void advance();

    std::uint32_t system_hz() const { return system_hz_; }
    std::uint32_t core_hz() const { return core_hz_; }
    std::uint32_t apb1_hz() const { return core_hz_ >> apb_shift(8); }
    std::uint32_t apb2_hz() const { return core_hz_ >> apb_shift(11); }
    bool internal_oscillator_on() const { return has_bit(cr_, 0); }
    bool runs_on_internal_oscillator() const {
        return source_ == hsi || (source_ == pll && !has_bit(cfgr_, 16));
    }

    bool enabled(Gate gate) const { return (enables_ >> static_cast<unsigned>(gate) & 1U) != 0; }
    bool in_reset(Gate gate) const { return (resets_ >> static_cast<unsigned>(gate) & 1U) != 0; }

private:
    enum Source : std::uint8_t { hsi, hse, pll, no_source };

    Source wanted() const { return static_cast<Source>(cfgr_ & 3); }
    Time ready_at(Source source) const;
    unsigned apb_shift(unsigned position) const {
        return has_bit(cfgr_, position + 2) ? (cfgr_ >> position & 3) + 1 : 0;
    }
    std::uint32_t pll_hz() const;
    void write_control(std::uint32_t value);
    void write_configuration(std::uint32_t value);

    Chip& chip_;
    std::uint32_t& reset_flags_;
    bool crystal_;
    std::uint32_t cr_ = 0x81;
    std::uint32_t cfgr_ = 0;
    std::uint32_t ahbenr_ = 0x14;
    std::uint64_t enables_ = 0;
    std::uint64_t resets_ = 0;
    Source source_ = hsi;
    Time hse_ready_ = never;
    Time pll_started_ = never;
    std::uint32_t system_hz_ = 8'000'000;
    std::uint32_t core_hz_ = 8'000'000;
};

}  // namespace liftbench::emulator
