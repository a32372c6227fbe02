#pragma once

#include <array>

#include "peripheral.hpp"

namespace liftbench::emulator {

/// The Cortex-M3's NVIC, SysTick and system control block, at their offsets from 0xE000E000.
/// An exception's number is 16 more than its IRQ's.
class SystemControl final : public Peripheral {
public:
    static constexpr unsigned svcall = 11;
    static constexpr unsigned first_irq = 16;
    static constexpr unsigned exceptions = first_irq + 43;

    explicit SystemControl(Chip& chip) : chip_{chip} {}

    std::optional<std::uint32_t> read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;

    /// Priorities may also be written a byte at a time.
    static bool holds_priorities(std::uint32_t offset) {
        return priority_index(offset).has_value();
    }

    Time next_event() const { return zero_at_; }
    void advance();
    void set_core_clock(std::uint32_t hz);

    /// The level of each IRQ's line, from bit 0.
    void set_lines(std::uint64_t lines);
    /// The IRQ lines that are raised, and not enabled.
    std::uint64_t unheeded_lines() const { return (lines_ & ~enabled_) >> first_irq; }
    void pend(unsigned exception) { pending_ |= std::uint64_t{1} << exception; }

    bool any_pending() const { return (pending_ & enabled_) != 0; }
    /// The pending exception that preempts what runs, under that BASEPRI; or 0.
    unsigned preempting(std::uint32_t basepri) const;
    void enter(unsigned exception);
    void leave(unsigned exception);

    std::uint32_t vector_table() const { return vtor_; }
    bool aligns_stack() const { return aligns_stack_; }
    bool reset_requested() const { return reset_requested_; }

private:
    static constexpr unsigned pendsv = 14;
    static constexpr unsigned systick = 15;

    static std::optional<std::uint32_t> priority_index(std::uint32_t offset);
    std::uint32_t group_of(std::uint32_t priority) const { return priority >> (prigroup_ + 1); }
    bool write_interrupt_bits(std::uint32_t offset, std::uint32_t value);
    void write_pend_bits(std::uint32_t value);
    std::uint32_t tick_hz() const { return has_bit(tick_control_, 2) ? core_hz_ : core_hz_ / 8; }
    std::uint32_t tick_value() const;
    void count_down_from(std::uint32_t value, Time start);

    Chip& chip_;
    std::uint64_t lines_ = 0;
    std::uint64_t enabled_ = 0xFFFF;
    std::uint64_t pending_ = 0;
    std::uint64_t active_ = 0;
    std::array<std::uint8_t, 256> priorities_{};
    std::uint32_t prigroup_ = 0;
    std::uint32_t vtor_ = 0;
    std::uint32_t shcsr_ = 0;
    std::uint32_t demcr_ = 0;
    bool aligns_stack_ = false;
    bool reset_requested_ = false;

    std::uint32_t core_hz_ = 8'000'000;
    std::uint32_t tick_control_ = 0;
    std::uint32_t tick_reload_ = 0;
    std::uint32_t stopped_value_ = 0;
    Time zero_at_ = never;
};

}  // namespace liftbench::emulator
