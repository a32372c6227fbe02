#include "emulator/peripherals/watchdogs.hpp"

#include <algorithm>
#include <bit>

namespace liftbench::emulator {
namespace {

namespace iwdg {
constexpr std::uint32_t kr = 0x0, pr = 0x4, rlr = 0x8, sr = 0xC, winr = 0x10;
constexpr std::array<Register, 4> registers{{{kr}, {pr, 7}, {rlr, 0xFFF, 0xFFF}, {sr}}};
constexpr std::uint32_t unlock = 0x5555, start = 0xCCCC, feed = 0xAAAA;
}  // namespace iwdg

namespace wwdg {
constexpr std::uint32_t cr = 0x0, cfr = 0x4, sr = 0x8;
constexpr std::array<Register, 2> registers{{{cr, 0xFF, 0x7F}, {sr}}};
constexpr std::uint32_t wdga = 0x80, ewi = 0x200, counter = 0x7F, last_count = 0x40;
}  // namespace wwdg

}  // namespace

IndependentWatchdog::IndependentWatchdog(Chip& chip, std::int64_t oscillator_hz, bool has_window)
    : Peripheral{chip, iwdg::registers}, oscillator_hz_{oscillator_hz} {
    if (has_window) add_register({iwdg::winr, 0xFFF, 0xFFF});
}

bool IndependentWatchdog::window_is_set() const {
    return has_register(iwdg::winr) && reg(iwdg::winr) < reg(iwdg::rlr);
}

void IndependentWatchdog::reset() {
    reset_registers();
    unlocked_ = false;
    bites_at_ = never;
}

bool IndependentWatchdog::write(std::uint32_t offset, std::uint32_t value) {
    if (offset == iwdg::kr) {
        unlocked_ = (value & 0xFFFF) == iwdg::unlock;
        if ((value & 0xFFFF) == iwdg::start && bites_at_ == never) count_from(0xFFF);
        if ((value & 0xFFFF) == iwdg::feed && bites_at_ != never && window_is_set() &&
            bites_at_ - chip_.now() > time_for(reg(iwdg::winr) + 1)) {
            chip_.note("IWDG was fed too early, before its counter had fallen to its window");
            chip_.request_reset(Reset::watchdog);
        }
        repeat_write(offset, value);
    } else if (unlocked_) {
        if (keep(offset, value) && offset == iwdg::winr) repeat_write(iwdg::kr, iwdg::feed);
    } else if (offset != iwdg::sr) {
        chip_.note("IWDG_PR and IWDG_RLR ignore writes until IWDG_KR has had 0x5555");
    }
    return has_register(offset);
}

Time IndependentWatchdog::ignores_until(std::uint32_t offset, std::uint32_t value) {
    if (offset != iwdg::kr || (value & 0xFFFF) != iwdg::feed || unlocked_ || window_is_set())
        return at_once;
    return bites_at_ == never ? never : bites_at_ - 1ns;
}

void IndependentWatchdog::repeat_write(std::uint32_t offset, std::uint32_t value) {
    if (offset == iwdg::kr && (value & 0xFFFF) == iwdg::feed && bites_at_ != never)
        count_from(reg(iwdg::rlr));
}

Duration IndependentWatchdog::time_for(std::uint32_t counts) const {
    return Duration{1s} * counts * (4 << std::min(reg(iwdg::pr), 6U)) / oscillator_hz_;
}

void IndependentWatchdog::count_from(std::uint32_t value) {
    bites_at_ = chip_.now() + time_for(value + 1);
    changed();
}

void IndependentWatchdog::advance() {
    bites_at_ = never;
    chip_.request_reset(Reset::watchdog);
}

WindowWatchdog::WindowWatchdog(Chip& chip, std::uint32_t prescaler)
    : Peripheral{chip, wwdg::registers}, prescaler_{prescaler} {
    add_register({wwdg::cfr, prescaler | wwdg::ewi | wwdg::counter, wwdg::counter});
}

void WindowWatchdog::reset() {
    reset_registers();
    counted_until_ = ticks();
}

bool WindowWatchdog::active() const { return (reg(wwdg::cr) & wwdg::wdga) != 0; }
std::uint32_t WindowWatchdog::count() const { return reg(wwdg::cr) & wwdg::counter; }
Ticks WindowWatchdog::step() const {
    return Ticks{4096} << ((reg(wwdg::cfr) & prescaler_) >> std::countr_zero(prescaler_));
}

std::optional<std::uint32_t> WindowWatchdog::peek(std::uint32_t offset) {
    advance();
    return Peripheral::peek(offset);
}

Time WindowWatchdog::reads_same_until(std::uint32_t /*offset*/) {
    return clock().time_of(counted_until_ + step());
}

Time WindowWatchdog::ignores_until(std::uint32_t offset, std::uint32_t value) {
    if (offset != wwdg::cr || count() > (reg(wwdg::cfr) & wwdg::counter)) return at_once;
    return std::min(never_if_held(offset, value | (reg(wwdg::cr) & wwdg::wdga)),
                    reads_same_until(offset));
}

bool WindowWatchdog::write(std::uint32_t offset, std::uint32_t value) {
    advance();
    if (offset == wwdg::sr) {
        reg(wwdg::sr) &= value;
        return true;
    }
    if (offset != wwdg::cr) return keep(offset, value | (reg(wwdg::cfr) & wwdg::ewi));
    if (active() && count() > (reg(wwdg::cfr) & wwdg::counter)) {
        chip_.note("WWDG was fed too early, before its counter had fallen to its window");
        chip_.request_reset(Reset::window_watchdog);
    }
    keep(offset, value | (reg(wwdg::cr) & wwdg::wdga));
    if (active() && count() < wwdg::last_count) chip_.request_reset(Reset::window_watchdog);
    return true;
}

Time WindowWatchdog::next_event() const {
    if (!active() || count() < wwdg::last_count) return never;
    return clock().time_of(counted_until_ + step() * std::max(count() - wwdg::last_count, 1U));
}

void WindowWatchdog::advance() {
    const Ticks steps = (ticks() - counted_until_) / step();
    if (steps == 0) return;
    counted_until_ += steps * step();
    reg(wwdg::cr) = (reg(wwdg::cr) & wwdg::wdga) |
                    ((count() - static_cast<std::uint32_t>(steps)) & wwdg::counter);
    changed();
    if (active() && count() == wwdg::last_count) reg(wwdg::sr) = 1;
    if (active() && count() < wwdg::last_count) chip_.request_reset(Reset::window_watchdog);
}

std::uint32_t WindowWatchdog::interrupts() const {
    return (reg(wwdg::cfr) & wwdg::ewi) != 0 ? reg(wwdg::sr) : 0;
}

}  // namespace liftbench::emulator
