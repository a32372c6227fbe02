#include "emulator/stm32f1/clock_tree.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator::stm32f1 {
namespace {

namespace rcc {
constexpr std::uint32_t cr = 0x00, cfgr = 0x04, cir = 0x08, apb2rstr = 0x0C, apb1rstr = 0x10;
constexpr std::uint32_t ahbenr = 0x14, apb2enr = 0x18, apb1enr = 0x1C, bdcr = 0x20, csr = 0x24;
constexpr std::array<Register, 10> registers{{{cr, 0x010D00F9, 0x81},
                                              {cfgr, 0x077FFFF3},
                                              {cir, 0x1F00},
                                              {apb2rstr, 0x38FFFD},
                                              {apb1rstr, 0x3AFEC9FF},
                                              {ahbenr, 0x557, 0x14},
                                              {apb2enr, 0x38FFFD},
                                              {apb1enr, 0x3AFEC9FF},
                                              {bdcr, 0x18305},
                                              {csr, 1}}};
constexpr unsigned hsion = 0, hseon = 16, hsebyp = 18, pllon = 24;
constexpr unsigned pllsrc = 16, pllxtpre = 17;
constexpr unsigned lseon = 0, rtcen = 15, bdrst = 16;
constexpr unsigned lsion = 0, rmvf = 24;
constexpr std::uint32_t pll_settings = 0x003F0000, rtcsel = 0x300, reset_flags = 0xFC000000;
}  // namespace rcc

constexpr std::uint32_t hsi_hz = 8'000'000, lsi_hz = 40'000, lse_hz = 32'768;
constexpr Duration crystal_start_up = 2ms;
constexpr Duration bypass_start_up = 10us;
constexpr Duration pll_lock_time = 200us;
constexpr Duration lsi_start_up = 85us;
constexpr Duration lse_start_up = 100ms;

/// ST's own examples set PPRE1 just after they have switched to the PLL.
constexpr Duration time_to_slow_apb1 = 100us;

bool on_apb1(ClockDomain domain) {
    return domain == ClockDomain::apb1 || domain == ClockDomain::apb1_timers;
}

}  // namespace

const char* Gate::name() const {
    if (domain == ClockDomain::ahb) return "RCC_AHBENR";
    return on_apb1(domain) ? "RCC_APB1ENR" : "RCC_APB2ENR";
}

ClockTree::ClockTree(Chip& chip, const PowerControl& power, Oscillator external,
                     std::function<void()> on_change)
    : Peripheral{chip, rcc::registers},
      power_{power},
      external_{external},
      on_change_{std::move(on_change)} {}

void ClockTree::reset() {
    const std::uint32_t backup = reg(rcc::bdcr);
    const std::uint32_t flags = reg(rcc::csr) & rcc::reset_flags;
    reset_registers();
    reg(rcc::bdcr) = backup;
    reg(rcc::csr) = flags;
    sources_ = {Starting{}, sources_[lse], Starting{true, never, true}};
    system_source_ = hsi;
    halted_ = false;
    apb1_fails_at_ = never;
}

void ClockTree::lose_power() {
    reset_registers();
    sources_ = {};
    reset();
}

// Every reset pulses the pin, but waking from standby leaves no flag here.
void ClockTree::record_reset(Reset cause) {
    if (cause == Reset::standby) return;
    reg(rcc::csr) |= 1U << 26 | as_bit(cause == Reset::power, 27) |
                     as_bit(cause == Reset::software, 28) | as_bit(cause == Reset::watchdog, 29) |
                     as_bit(cause == Reset::window_watchdog, 30);
}

std::optional<std::uint32_t> ClockTree::peek(std::uint32_t offset) {
    const auto ready = [this](Source source, unsigned position) {
        return as_bit(sources_[source].ready, position);
    };
    switch (offset) {
    case rcc::cr: return reg(offset) | ready(hsi, 1) | ready(hse, 17) | ready(pll, 25);
    case rcc::cfgr: return reg(offset) | static_cast<std::uint32_t>(system_source_ - hsi) << 2;
    case rcc::bdcr: return reg(offset) | ready(lse, 1);
    case rcc::csr: return reg(offset) | ready(lsi, 1);
    default: return Peripheral::peek(offset);
    }
}

std::uint32_t ClockTree::widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) {
    return merged(peek(byte_offset & ~3U).value_or(0), byte_offset, size, value);
}

Time ClockTree::ignores_until(std::uint32_t offset, std::uint32_t value) {
    return offset >= rcc::ahbenr && offset <= rcc::apb1enr ? never_if_held(offset, value) : at_once;
}

bool ClockTree::write(std::uint32_t offset, std::uint32_t value) {
    if (offset == rcc::cr) {
        write_control(value);
    } else if (offset == rcc::cfgr) {
        write_configuration(value);
    } else if (offset == rcc::bdcr) {
        write_backup_control(value);
    } else if (!keep(offset, value)) {
        return false;
    }
    if (offset == rcc::cir) reg(rcc::cir) &= ~(value >> 16 & 0xFF);
    if (offset == rcc::csr && has_bit(value, rcc::rmvf)) reg(rcc::csr) &= ~rcc::reset_flags;
    switch_source(lsi, has_bit(reg(rcc::csr), rcc::lsion), lsi_start_up);
    advance();
    return true;
}

/// A start-up time of `never` is for a source that will not get ready.
void ClockTree::switch_source(Source source, bool on, Duration start_up) {
    if (sources_[source].on == on) return;
    sources_[source] = {on, on && start_up != never ? chip_.now() + start_up : never};
}

void ClockTree::write_control(std::uint32_t value) {
    // What the system clock comes from cannot be stopped.
    value |= as_bit(system_source_ == pll, rcc::pllon) |
             1U << (runs_on_internal_oscillator() ? rcc::hsion : rcc::hseon);
    if (has_bit(reg(rcc::cr), rcc::hseon) && has_bit(reg(rcc::cr) ^ value, rcc::hsebyp)) {
        chip_.note("HSEBYP cannot be changed while HSEON is set");
        value ^= 1U << rcc::hsebyp;
    }
    keep(rcc::cr, value);
    Duration start_up = has_bit(value, rcc::hsebyp) ? bypass_start_up : crystal_start_up;
    if (has_bit(value, rcc::hseon) && has_bit(value, rcc::hsebyp) && external_.is_crystal) {
        chip_.note("HSEBYP is set, but this board has a crystal, so HSE never gets ready");
        start_up = never;
    }
    switch_source(hsi, has_bit(value, rcc::hsion), 0ns);
    switch_source(hse, has_bit(value, rcc::hseon), start_up);
}

void ClockTree::write_configuration(std::uint32_t value) {
    const std::uint32_t pll_changes = (reg(rcc::cfgr) ^ value) & rcc::pll_settings;
    if (has_bit(reg(rcc::cr), rcc::pllon) && pll_changes != 0) {
        chip_.note("the PLL's source and factor cannot be changed while PLLON is set");
        value ^= pll_changes;
    }
    keep(rcc::cfgr, value);
}

// Only a reset of the backup domain lets the RTC have another source.
void ClockTree::write_backup_control(std::uint32_t value) {
    if (never_if_held(rcc::bdcr, value) == never || !power_.may_write_backup("RCC_BDCR")) return;
    if ((reg(rcc::bdcr) & rcc::rtcsel) != 0) value ^= (value ^ reg(rcc::bdcr)) & rcc::rtcsel;
    keep(rcc::bdcr, has_bit(value, rcc::bdrst) ? 1U << rcc::bdrst : value);
    switch_source(lse, has_bit(reg(rcc::bdcr), rcc::lseon), lse_start_up);
}

Time ClockTree::next_event() const {
    return std::min(std::ranges::min(sources_, {}, &Starting::ready_at).ready_at, apb1_fails_at_);
}

void ClockTree::advance() {
    for (const Source source : {lsi, lse, hsi, hse, pll}) {
        if (source == pll)
            switch_source(pll, has_bit(reg(rcc::cr), rcc::pllon) && sources_[pll_source()].ready,
                          pll_lock_time);
        if (sources_[source].ready_at > chip_.now()) continue;
        sources_[source] = {true, never, true};
        reg(rcc::cir) |= reg(rcc::cir) >> 8 & 1U << source;
    }
    const unsigned wanted = hsi + (reg(rcc::cfgr) & 3);
    if (wanted <= pll && sources_.at(wanted).ready) system_source_ = static_cast<Source>(wanted);
    if (system_hz() > 72'000'000) {
        chip_.fail(
            fmt::format("SYSCLK is {} MHz, and may be 72 MHz; lower PLLMUL", system_hz() / 1e6));
    } else if (hz(ClockDomain::apb1) <= 36'000'000) {
        apb1_fails_at_ = never;
    } else if (apb1_fails_at_ == never) {
        apb1_fails_at_ = chip_.now() + time_to_slow_apb1;
    } else if (apb1_fails_at_ <= chip_.now()) {
        chip_.fail(
            fmt::format("APB1 runs at {} MHz, and may at 36 MHz; set PPRE1 in RCC_CFGR first",
                        hz(ClockDomain::apb1) / 1e6));
    }
    on_change_();
}

std::uint32_t ClockTree::interrupts() const { return as_bit((reg(rcc::cir) & 0x1F) != 0, 0); }

void ClockTree::halt() {
    reg(rcc::cr) = (reg(rcc::cr) & ~(1U << rcc::hseon | 1U << rcc::pllon)) | 1U << rcc::hsion;
    reg(rcc::cfgr) &= ~3U;
    sources_[hse] = sources_[pll] = {};
    sources_[hsi] = {true, never, true};
    system_source_ = hsi;
    halted_ = true;
    changed();
    on_change_();
}

void ClockTree::resume() {
    halted_ = false;
    on_change_();
}

ClockTree::Source ClockTree::pll_source() const {
    return has_bit(reg(rcc::cfgr), rcc::pllsrc) ? hse : hsi;
}

std::uint32_t ClockTree::system_hz() const {
    if (halted_) return 0;
    if (system_source_ != pll) return system_source_ == hse ? external_.hz : hsi_hz;
    const std::uint32_t settings = reg(rcc::cfgr);
    const std::uint32_t input = pll_source() == hsi
                                    ? hsi_hz / 2
                                    : external_.hz >> as_bit(has_bit(settings, rcc::pllxtpre), 0);
    return input * std::min((settings >> 18 & 0xF) + 2, 16U);
}

unsigned ClockTree::apb_shift(unsigned position) const {
    return has_bit(reg(rcc::cfgr), position + 2) ? (reg(rcc::cfgr) >> position & 3) + 1 : 0;
}

std::uint32_t ClockTree::rtc_hz() const {
    if (!has_bit(reg(rcc::bdcr), rcc::rtcen)) return 0;
    switch ((reg(rcc::bdcr) & rcc::rtcsel) >> 8) {
    case 1: return sources_[lse].ready ? lse_hz : 0;
    case 2: return sources_[lsi].ready ? lsi_hz : 0;
    case 3: return sources_[hse].ready ? external_.hz / 128 : 0;
    default: return 0;
    }
}

// The timers of a bus that is slower than the core run at twice its rate.
std::uint32_t ClockTree::hz(ClockDomain domain) const {
    constexpr std::array<unsigned, 8> ahb_shifts{1, 2, 3, 4, 6, 7, 8, 9};
    const std::uint32_t settings = reg(rcc::cfgr);
    const std::uint32_t ahb =
        system_hz() >> (has_bit(settings, 7) ? ahb_shifts.at(settings >> 4 & 7) : 0);
    const unsigned shift = apb_shift(on_apb1(domain) ? 8 : 11);
    switch (domain) {
    case ClockDomain::ahb: return ahb;
    case ClockDomain::apb1:
    case ClockDomain::apb2: return ahb >> shift;
    case ClockDomain::apb1_timers:
    case ClockDomain::apb2_timers: return ahb >> (std::max(shift, 1U) - 1);
    case ClockDomain::adc: return (ahb >> shift) / (2 * (settings >> 14 & 3) + 2);
    case ClockDomain::rtc: return rtc_hz();
    default: return 0;
    }
}

bool ClockTree::enabled(const Gate& gate) const {
    const std::uint32_t offset = gate.domain == ClockDomain::ahb
                                     ? rcc::ahbenr
                                     : (on_apb1(gate.domain) ? rcc::apb1enr : rcc::apb2enr);
    return !gate.bit || has_bit(reg(offset), *gate.bit);
}

bool ClockTree::in_reset(const Gate& gate) const {
    return gate.bit && gate.domain != ClockDomain::ahb &&
           has_bit(reg(on_apb1(gate.domain) ? rcc::apb1rstr : rcc::apb2rstr), *gate.bit);
}

bool ClockTree::backup_in_reset() const { return has_bit(reg(rcc::bdcr), rcc::bdrst); }

bool ClockTree::internal_oscillator_on() const { return has_bit(reg(rcc::cr), rcc::hsion); }

bool ClockTree::runs_on_internal_oscillator() const {
    return (system_source_ == pll ? pll_source() : system_source_) == hsi;
}

}  // namespace liftbench::emulator::stm32f1
