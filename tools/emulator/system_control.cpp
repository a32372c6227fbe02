#include "system_control.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace liftbench::emulator {
namespace {

constexpr unsigned countflag = 16;
constexpr std::uint64_t all_irqs = ((std::uint64_t{1} << 43) - 1) << SystemControl::first_irq;

/// The 32 IRQs of one of a pair of NVIC registers.
unsigned irq_shift(std::uint32_t offset) { return SystemControl::first_irq + offset % 8 * 8; }

}  // namespace

std::optional<std::uint32_t> SystemControl::priority_index(std::uint32_t offset) {
    if (offset >= 0x400 && offset < 0x4F0) return first_irq + offset - 0x400;
    if (offset >= 0xD18 && offset < 0xD24) return 4 + offset - 0xD18;
    return std::nullopt;
}

std::optional<std::uint32_t> SystemControl::read(std::uint32_t offset) {
    if (const std::optional<std::uint32_t> first = priority_index(offset)) {
        std::uint32_t word = 0;
        for (unsigned i = 0; i < 4; ++i) word |= std::uint32_t{priorities_.at(*first + i)} << 8 * i;
        return word;
    }
    if (offset >= 0x100 && offset < 0x320 && offset % 0x80 < 0x20) {
        const std::uint64_t bits =
            offset < 0x200 ? enabled_ : (offset < 0x300 ? pending_ : active_);
        return offset % 0x80 < 8 ? static_cast<std::uint32_t>(bits >> irq_shift(offset)) : 0;
    }
    switch (offset) {
    case 0x010: return std::exchange(tick_control_, tick_control_ & 7);
    case 0x014: return tick_reload_;
    case 0x018: return tick_value();
    case 0xD00: return 0x411FC231;
    case 0xD04: {
        // The exception that runs is the most urgent of those that are active.
        std::uint32_t running = 0;
        for (unsigned i = 1; i < exceptions; ++i) {
            if ((active_ >> i & 1U) != 0 && (running == 0 || priorities_[i] < priorities_[running]))
                running = i;
        }
        return running | as_bit((pending_ >> pendsv & 1U) != 0, 28) |
               as_bit((pending_ >> systick & 1U) != 0, 26);
    }
    case 0xD08: return vtor_;
    case 0xD0C: return 0xFA050000 | prigroup_ << 8;
    case 0xD10: return 0;
    case 0xD14: return as_bit(aligns_stack_, 9);
    case 0x01C: return 9000;
    case 0xDF0: return 0;  // no debugger
    case 0xDFC: return demcr_;
    case 0xD24: return shcsr_;
    default: return std::nullopt;
    }
}

bool SystemControl::write(std::uint32_t offset, std::uint32_t value) {
    if (const std::optional<std::uint32_t> first = priority_index(offset)) {
        for (unsigned i = 0; i < 4; ++i) priorities_.at(*first + i) = value >> 8 * i & 0xF0;
        return true;
    }
    if (offset >= 0x100 && offset < 0x300) return write_interrupt_bits(offset, value);
    switch (offset) {
    case 0x010: {
        const std::uint32_t present = tick_value();
        tick_control_ = (tick_control_ & 1U << countflag) | (value & 7);
        count_down_from(present, chip_.now());
        return true;
    }
    case 0x014:
        tick_reload_ = value & 0xFFFFFF;
        if (zero_at_ == never) count_down_from(stopped_value_, chip_.now());
        return true;
    case 0x018:
        tick_control_ &= 7;
        count_down_from(0, chip_.now());
        return true;
    case 0xD04: write_pend_bits(value); return !has_bit(value, 31);  // no NMI
    case 0xD08: vtor_ = value & 0x3FFFFF80; return true;
    case 0xD0C:
        if (value >> 16 != 0x05FA) {
            chip_.note("AIRCR ignores a write without its key 0x05FA");
            return true;
        }
        prigroup_ = value >> 8 & 7;
        reset_requested_ = has_bit(value, 2);
        return true;
    case 0xD10: return value == 0;  // neither deep sleep nor sleep on exit
    case 0xD14: aligns_stack_ = has_bit(value, 9); return (value & ~0x200U) == 0;  // no traps
    case 0xDFC: demcr_ = value; return true;
    case 0xD24: shcsr_ = value & 0x70000; return true;
    default: return false;
    }
}

bool SystemControl::write_interrupt_bits(std::uint32_t offset, std::uint32_t value) {
    if (offset % 0x80 >= 8) return offset % 0x80 < 0x20;
    const std::uint64_t bits = std::uint64_t{value} << irq_shift(offset) & all_irqs;
    std::uint64_t& target = offset < 0x200 ? enabled_ : pending_;
    target = has_bit(offset, 7) ? target & ~bits : target | bits;
    return true;
}

void SystemControl::write_pend_bits(std::uint32_t value) {
    pending_ |= as_bit(has_bit(value, 28), pendsv) | as_bit(has_bit(value, 26), systick);
    pending_ &=
        ~std::uint64_t{as_bit(has_bit(value, 27), pendsv) | as_bit(has_bit(value, 25), systick)};
}

std::uint32_t SystemControl::tick_value() const {
    if (zero_at_ == never) return stopped_value_;
    const auto left = std::max(zero_at_ - chip_.now(), Duration{0}) * tick_hz() / 1s;
    return left > tick_reload_ && stopped_value_ == 0 ? 0 : static_cast<std::uint32_t>(left);
}

// From zero it takes one tick to reload.
void SystemControl::count_down_from(std::uint32_t value, Time start) {
    stopped_value_ = value;
    const bool runs = has_bit(tick_control_, 0) && (value > 0 || tick_reload_ > 0);
    const std::int64_t ticks = value > 0 ? value : tick_reload_ + 1;
    zero_at_ = runs ? start + Duration{1s} * ticks / tick_hz() : never;
}

void SystemControl::advance() {
    while (zero_at_ <= chip_.now()) {
        tick_control_ |= 1U << countflag;
        if (has_bit(tick_control_, 1)) pend(systick);
        count_down_from(0, zero_at_);
    }
}

void SystemControl::set_core_clock(std::uint32_t hz) {
    const std::uint32_t present = tick_value();
    core_hz_ = hz;
    count_down_from(present, chip_.now());
}

// A line that stays high pends its interrupt again only once the handler has returned.
void SystemControl::set_lines(std::uint64_t lines) {
    lines <<= first_irq;
    pending_ |= lines & (~lines_ | ~active_);
    lines_ = lines;
}

unsigned SystemControl::preempting(std::uint32_t basepri) const {
    std::uint32_t running = (basepri & 0xF0) == 0 ? 256 : group_of(basepri & 0xF0);
    for (std::uint64_t left = active_; left != 0; left &= left - 1)
        running =
            std::min(running, group_of(priorities_[static_cast<unsigned>(std::countr_zero(left))]));
    unsigned best = 0;
    for (std::uint64_t left = pending_ & enabled_; left != 0; left &= left - 1) {
        const auto exception = static_cast<unsigned>(std::countr_zero(left));
        if (best == 0 || priorities_[exception] < priorities_[best]) best = exception;
    }
    return best != 0 && group_of(priorities_[best]) < running ? best : 0;
}

void SystemControl::enter(unsigned exception) {
    pending_ &= ~(std::uint64_t{1} << exception);
    active_ |= std::uint64_t{1} << exception;
}

void SystemControl::leave(unsigned exception) {
    active_ &= ~(std::uint64_t{1} << exception);
    pending_ |= lines_ & ~active_;
}

}  // namespace liftbench::emulator
