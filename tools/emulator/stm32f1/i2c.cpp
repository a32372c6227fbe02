#include "emulator/stm32f1/i2c.hpp"

#include <algorithm>

namespace liftbench::emulator::stm32f1 {
namespace {

namespace i2c {
constexpr std::uint32_t cr1 = 0x00, cr2 = 0x04, dr = 0x10, sr1 = 0x14, sr2 = 0x18, ccr = 0x1C;
constexpr std::array<Register, 9> registers{{{cr1, 0xBFFB},
                                             {cr2, 0x1F3F},
                                             {0x08, 0x83FF},
                                             {0x0C, 0xFF},
                                             {dr, 0xFF},
                                             {sr1},
                                             {sr2},
                                             {ccr, 0xCFFF},
                                             {0x20, 0x3F, 2}}};
constexpr std::uint32_t pe = 0x1, start = 0x100, stop = 0x200, swrst = 0x8000;
constexpr std::uint32_t sb = 0x1, af = 0x400, errors = 0xDF00;
constexpr std::uint32_t msl = 0x1, busy = 0x2;
constexpr unsigned iterren = 8, itevten = 9;
}  // namespace i2c

}  // namespace

I2c::I2c(Chip& chip) : Peripheral{chip, i2c::registers} {}

void I2c::reset() {
    reset_registers();
    done_at_ = no_tick;
}

bool I2c::write(std::uint32_t offset, std::uint32_t value) {
    if (offset == i2c::cr1 && (value & i2c::swrst) != 0) reset();
    if (!keep(offset, value)) return false;
    if (offset == i2c::sr1) reg(i2c::sr1) &= value | ~i2c::errors;
    if ((reg(i2c::cr1) & i2c::pe) == 0) {
        reg(i2c::sr1) = reg(i2c::sr2) = 0;
        done_at_ = no_tick;
    } else if (offset == i2c::dr && (reg(i2c::sr1) & i2c::sb) != 0) {
        reg(i2c::sr1) &= ~i2c::sb;
        begin(Action::byte, 9);
    } else {
        begin_requested();
    }
    return true;
}

// A bit takes 2 times CCR, and in fast mode 3 times, or with DUTY 25 times.
void I2c::begin(Action action, Ticks bits) {
    const std::uint32_t control = reg(i2c::ccr);
    const Ticks factor = has_bit(control, 15) ? (has_bit(control, 14) ? 25 : 3) : 2;
    action_ = action;
    done_at_ = ticks() + bits * factor * std::max(control & 0xFFF, 1U);
}

void I2c::begin_requested() {
    if (done_at_ != no_tick) return;
    if ((reg(i2c::cr1) & i2c::stop) != 0) {
        begin(Action::stop, 1);
    } else if ((reg(i2c::cr1) & i2c::start) != 0) {
        begin(Action::start, 1);
    }
}

void I2c::advance() {
    done_at_ = no_tick;
    if (action_ == Action::start) {
        reg(i2c::cr1) &= ~i2c::start;
        reg(i2c::sr1) |= i2c::sb;
        reg(i2c::sr2) = i2c::msl | i2c::busy;
    } else if (action_ == Action::byte) {
        reg(i2c::sr1) |= i2c::af;
    } else {
        reg(i2c::cr1) &= ~i2c::stop;
        reg(i2c::sr1) &= ~i2c::sb;
        reg(i2c::sr2) = 0;
    }
    begin_requested();
}

std::uint32_t I2c::interrupts() const {
    return as_bit((reg(i2c::sr1) & i2c::sb) != 0 && has_bit(reg(i2c::cr2), i2c::itevten), 0) |
           as_bit((reg(i2c::sr1) & i2c::errors) != 0 && has_bit(reg(i2c::cr2), i2c::iterren), 1);
}

}  // namespace liftbench::emulator::stm32f1
