#include "emulator/core/sys_tick.hpp"

namespace liftbench::emulator {
namespace {

namespace stk {
constexpr std::uint32_t ctrl = 0x0, load = 0x4, val = 0x8, calib = 0xC;
constexpr unsigned enable = 0, tickint = 1, clksource = 2, countflag = 16;
constexpr std::array<Register, 3> registers{{{ctrl, 7}, {load, 0xFFFFFF}, {val}}};
}  // namespace stk

}  // namespace

SysTick::SysTick(Chip& chip, SystemControl& system, std::uint32_t calibration)
    : Peripheral{chip, stk::registers}, system_{system} {
    add_register({stk::calib, 0, calibration});
}

void SysTick::reset() {
    reset_registers();
    zero_at_ = no_tick;
}

Ticks SysTick::divider() const { return has_bit(reg(stk::ctrl), stk::clksource) ? 1 : 8; }

std::uint32_t SysTick::count() const {
    if (zero_at_ == no_tick) return reg(stk::val);
    const Ticks now = ticks();
    return now < reloads_at_
               ? 0
               : static_cast<std::uint32_t>((zero_at_ - now + divider() - 1) / divider());
}

// From zero it takes one step to reload.
void SysTick::count_down_from(std::uint32_t value, Ticks start) {
    reg(stk::val) = value;
    const bool runs = has_bit(reg(stk::ctrl), stk::enable) && (value > 0 || reg(stk::load) > 0);
    reloads_at_ = value > 0 ? start : start + divider();
    zero_at_ = runs ? reloads_at_ + divider() * (value > 0 ? value : reg(stk::load)) : no_tick;
}

std::optional<std::uint32_t> SysTick::peek(std::uint32_t offset) {
    advance();
    return offset == stk::val ? count() : reg(offset);
}

void SysTick::was_read(std::uint32_t offset) {
    if (offset == stk::ctrl) reg(stk::ctrl) &= ~(1U << stk::countflag);
}

Time SysTick::reads_same_until(std::uint32_t offset) {
    if (offset == stk::val) return zero_at_ == no_tick ? never : at_once;
    if (offset != stk::ctrl) return never;
    return has_bit(reg(stk::ctrl), stk::countflag) ? at_once : clock().time_of(zero_at_);
}

bool SysTick::write(std::uint32_t offset, std::uint32_t value) {
    advance();
    const std::uint32_t present = offset == stk::val ? 0 : count();
    const std::uint32_t before = reg(stk::ctrl);
    keep(offset, value);
    if (offset == stk::val) reg(stk::ctrl) &= ~(1U << stk::countflag);
    if (offset == stk::val || before != reg(stk::ctrl) || zero_at_ == no_tick)
        count_down_from(present, ticks());
    return true;
}

Time SysTick::next_event() const {
    return has_bit(reg(stk::ctrl), stk::tickint) ? clock().time_of(zero_at_) : never;
}

void SysTick::advance() {
    const Ticks now = ticks();
    if (zero_at_ > now) return;
    reg(stk::ctrl) |= 1U << stk::countflag;
    if (has_bit(reg(stk::ctrl), stk::tickint)) system_.pend(exception::systick);
    const Ticks period = (reg(stk::load) + Ticks{1}) * divider();
    count_down_from(0, now - (now - zero_at_) % period);
    changed();
}

}  // namespace liftbench::emulator
