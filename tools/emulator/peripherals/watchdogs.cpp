#include "emulator/peripherals/watchdogs.hpp"

#include <algorithm>

namespace liftbench::emulator {
namespace {

namespace iwdg {
constexpr std::uint32_t kr = 0x0, pr = 0x4, rlr = 0x8, sr = 0xC;
constexpr std::array<Register, 4> registers{{{kr}, {pr, 7}, {rlr, 0xFFF, 0xFFF}, {sr}}};
constexpr std::uint32_t unlock = 0x5555, start = 0xCCCC, feed = 0xAAAA;
constexpr std::int64_t oscillator_hz = 60'000;
}  // namespace iwdg

namespace wwdg {
constexpr std::uint32_t cr = 0x0, cfr = 0x4, sr = 0x8;
constexpr std::array<Register, 3> registers{{{cr, 0xFF, 0x7F}, {cfr, 0x3FF, 0x7F}, {sr}}};
constexpr std::uint32_t wdga = 0x80, ewi = 0x200, counter = 0x7F, last_count = 0x40;
}  // namespace wwdg

}  // namespace

IndependentWatchdog::IndependentWatchdog(Chip& chip) : Peripheral{chip, iwdg::registers} {}

void IndependentWatchdog::reset() {
    reset_registers();
    unlocked_ = false;
    bites_at_ = never;
}

bool IndependentWatchdog::write(std::uint32_t offset, std::uint32_t value) {
    if (offset == iwdg::kr) {
        unlocked_ = (value & 0xFFFF) == iwdg::unlock;
        if ((value & 0xFFFF) == iwdg::start && bites_at_ == never) count_from(0xFFF);
        repeat_write(offset, value);
    } else if (unlocked_) {
        keep(offset, value);
    } else if (offset != iwdg::sr) {
        chip_.note("IWDG_PR and IWDG_RLR ignore writes until IWDG_KR has had 0x5555");
    }
    return has_register(offset);
}

Time IndependentWatchdog::ignores_until(std::uint32_t offset, std::uint32_t value) {
    if (offset != iwdg::kr || (value & 0xFFFF) != iwdg::feed || unlocked_) return at_once;
    return bites_at_ == never ? never : bites_at_ - 1ns;
}

void IndependentWatchdog::repeat_write(std::uint32_t offset, std::uint32_t value) {
    if (offset == iwdg::kr && (value & 0xFFFF) == iwdg::feed && bites_at_ != never)
        count_from(reg(iwdg::rlr));
}

void IndependentWatchdog::count_from(std::uint32_t value) {
    bites_at_ = chip_.now() + Duration{1s} * (value + 1) * (4 << std::min(reg(iwdg::pr), 6U)) /
                                  iwdg::oscillator_hz;
    changed();
}

void IndependentWatchdog::advance() {
    bites_at_ = never;
    chip_.request_reset(Reset::watchdog);
}

WindowWatchdog::WindowWatchdog(Chip& chip) : Peripheral{chip, wwdg::registers} {}

void WindowWatchdog::reset() {
    reset_registers();
    counted_until_ = ticks();
}

bool WindowWatchdog::active() const { return (reg(wwdg::cr) & wwdg::wdga) != 0; }
std::uint32_t WindowWatchdog::count() const { return reg(wwdg::cr) & wwdg::counter; }
Ticks WindowWatchdog::step() const { return Ticks{4096} << (reg(wwdg::cfr) >> 7 & 3); }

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
