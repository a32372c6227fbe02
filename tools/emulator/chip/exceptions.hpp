#pragma once

#include <bit>
#include <cstdint>

namespace liftbench::emulator {

/// A set of a Cortex-M's exceptions, by their numbers. That of an IRQ is 16 more than its own.
using ExceptionSet = __uint128_t;

namespace exception {

inline constexpr unsigned nmi = 2, hard_fault = 3, memory_fault = 4, bus_fault = 5, usage_fault = 6;
inline constexpr unsigned svcall = 11, pendsv = 14, systick = 15, first_irq = 16;

constexpr ExceptionSet only(unsigned number) { return ExceptionSet{1} << number; }
constexpr bool is_in(ExceptionSet set, unsigned number) { return (set >> number & 1U) != 0; }

constexpr unsigned first_of(ExceptionSet set) {
    const auto low = static_cast<std::uint64_t>(set);
    return static_cast<unsigned>(
        low != 0 ? std::countr_zero(low)
                 : 64 + std::countr_zero(static_cast<std::uint64_t>(set >> 64)));
}

}  // namespace exception
}  // namespace liftbench::emulator
