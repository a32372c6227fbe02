#pragma once

// The registers that the STM32F103 and the STM32G474 have alike.

#include <array>
#include <cstddef>
#include <cstdint>

namespace liftbench::stm32 {

class Register {
public:
    std::uint32_t read() const { return value_; }
    bool has(std::uint32_t bits) const { return (value_ & bits) == bits; }
    void write(std::uint32_t value) { value_ = value; }
    void set(std::uint32_t bits) { value_ = value_ | bits; }
    void clear(std::uint32_t bits) { value_ = value_ & ~bits; }
    void replace(std::uint32_t mask, std::uint32_t bits) { value_ = (value_ & ~mask) | bits; }

private:
    volatile std::uint32_t value_;
};

template <typename Block>
Block& at(std::uintptr_t address) {
    return *reinterpret_cast<Block*>(address);  // NOLINT(performance-no-int-to-ptr)
}

constexpr std::uint32_t bit(unsigned position) { return 1U << position; }

struct Iwdg {
    Register kr, pr, rlr;

    static constexpr std::uint32_t start = 0xCCCC, unlock = 0x5555, reload = 0xAAAA;
};
inline Iwdg& iwdg() { return at<Iwdg>(0x40003000); }

struct SysTick {
    Register ctrl, load, val;

    static constexpr std::uint32_t enable = bit(0), tickint = bit(1), core_clock = bit(2);
    static constexpr std::uint32_t countflag = bit(16);
};
inline SysTick& systick() { return at<SysTick>(0xE000E010); }

struct Scb {
    Register cpuid, icsr, vtor, aircr, scr, ccr;

    static constexpr std::uint32_t request_reset = 0x05FA0004, sleeponexit = bit(1);
    static constexpr std::uint32_t stkalign = bit(9);
};
inline Scb& scb() { return at<Scb>(0xE000ED00); }

struct DebugSupport {
    Register idcode, cr;

    static constexpr std::uint32_t dbg_sleep = bit(0);
};
inline DebugSupport& dbgmcu() { return at<DebugSupport>(0xE0042000); }

/// The count of the core's cycles, once `start_cycle_count` has been called.
inline std::uint32_t cycles() { return at<Register>(0xE0001004).read(); }
inline void start_cycle_count() {
    at<Register>(0xE000EDFC).set(bit(24));  // TRCENA in DEMCR
    at<Register>(0xE0001000).set(bit(0));   // CYCCNTENA in DWT_CTRL
}

struct Timer {
    Register cr1, cr2, smcr, dier, sr, egr, ccmr1, ccmr2, ccer, cnt, psc, arr, rcr;
    std::array<Register, 4> ccr;
    Register bdtr;

    static constexpr std::uint32_t cen = bit(0), udis = bit(1), arpe = bit(7), ug = bit(0);
    static constexpr std::uint32_t oc1pe = bit(3), oc1m_pwm1 = 6 << 4, cc1e = bit(0), moe = bit(15);
};

/// TIM1 to TIM4, from 0.
inline Timer& timer(std::size_t index) {
    return at<Timer>(index == 0 ? 0x40012C00 : 0x40000000 + 0x400 * (index - 1));
}

using Handler = void (*)();

struct Interrupt {
    unsigned number;
    Handler handler;

    void enable() const {
        at<std::array<Register, 4>>(0xE000E100)[number / 32].write(bit(number % 32));
    }
};

}  // namespace liftbench::stm32
