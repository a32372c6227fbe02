#include "emulator/stm32g4/clock_tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator::stm32g4 {
namespace {

namespace rcc {
constexpr std::uint32_t cr = 0x00, cfgr = 0x08, pllcfgr = 0x0C, cier = 0x18, cifr = 0x1C;
constexpr std::uint32_t cicr = 0x20, ccipr = 0x88, bdcr = 0x90, csr = 0x94, crrcr = 0x98;
constexpr std::uint32_t ccipr2 = 0x9C;
constexpr std::array<Register, 12> registers{{{cr, 0x010D0300, 0x100},
                                              {0x04, 0x7F000000, 0x40000000},
                                              {cfgr, 0x7F003FF3, 1},
                                              {pllcfgr, 0xFF737FF3, 0x1000},
                                              {cier, 0x63B},
                                              {cifr},
                                              {cicr},
                                              {ccipr, ~0U},
                                              {bdcr, 0x301833D},
                                              {csr, 1},
                                              {crrcr, 1},
                                              {ccipr2, 0x300003}}};

/// Each has its reset register this far before it, and that for sleep mode this far after it.
constexpr std::uint32_t to_siblings = 0x20;
struct Enables {
    std::uint32_t offset, resets, enables, at_reset, in_sleep;
};
constexpr std::array<Enables, 6> enables{{{0x48, 0x111F, 0x111F, 0x100, 0x131F},
                                          {0x4C, 0x50F607F, 0x50F607F, 0, 0x50F667F},
                                          {0x50, 0x101, 0x101, 0, 0x101},
                                          {0x58, 0xD2FEC13F, 0xD2FECD3F, 0x400, 0xD2FECD3F},
                                          {0x5C, 0x103, 0x103, 0, 0x103},
                                          {0x60, 0x437F801, 0x437F801, 0, 0x437F801}}};

constexpr unsigned hsion = 8, hseon = 16, hsebyp = 18, pllon = 24;
constexpr unsigned pllpen = 16, pllqen = 20, pllren = 24;
constexpr unsigned lseon = 0, rtcen = 15, bdrst = 16, rmvf = 23, fdcansel = 24;
constexpr std::uint32_t pll_outputs = 1U << pllpen | 1U << pllqen | 1U << pllren;
constexpr std::uint32_t rtcsel = 0x300, reset_flags = 0xFE000000;

constexpr Duration crystal_start_up = 2ms, bypass_start_up = 10us, pll_lock_time = 40us;
constexpr Duration lsi_start_up = 130us, lse_start_up = 100ms, hsi48_start_up = 6us;
}  // namespace rcc

}  // namespace

const char* Gate::name() const {
    switch (in) {
    case GateRegister::ahb1: return "RCC_AHB1ENR";
    case GateRegister::ahb2: return "RCC_AHB2ENR";
    case GateRegister::apb1: return "RCC_APB1ENR1";
    case GateRegister::apb1_second: return "RCC_APB1ENR2";
    default: return "RCC_APB2ENR";
    }
}

ClockTree::ClockTree(Chip& chip, const PowerControl& power, Oscillator external,
                     std::function<void()> on_change)
    : Peripheral{chip, rcc::registers},
      power_{power},
      external_{external},
      on_change_{std::move(on_change)} {
    for (const rcc::Enables& each : rcc::enables) {
        add_register({each.offset - rcc::to_siblings, each.resets});
        add_register({each.offset, each.enables, each.at_reset});
        add_register({each.offset + rcc::to_siblings, each.in_sleep, each.in_sleep});
    }
}

void ClockTree::reset() {
    const std::uint32_t backup = reg(rcc::bdcr);
    const std::uint32_t flags = reg(rcc::csr) & rcc::reset_flags;
    const Starting slow_crystal = sources_[lse];
    lose_power();
    reg(rcc::bdcr) = backup;
    reg(rcc::csr) = flags;
    sources_[lse] = slow_crystal;
}

void ClockTree::lose_power() {
    reset_registers();
    sources_ = {};
    sources_[hsi] = {true, never, true};
    system_source_ = hsi;
    halted_ = false;
}

// Every reset pulses the pin, but waking from standby leaves no flag here.
void ClockTree::record_reset(Reset cause) {
    constexpr std::array<unsigned, 5> flag_of_cause{27, 26, 28, 29, 30};
    if (cause != Reset::standby)
        reg(rcc::csr) |= 1U << 26 | 1U << flag_of_cause.at(static_cast<std::size_t>(cause));
}

std::optional<std::uint32_t> ClockTree::peek(std::uint32_t offset) {
    const auto ready = [this](Source source, unsigned position) {
        return as_bit(sources_[source].ready, position);
    };
    switch (offset) {
    case rcc::cr: return reg(offset) | ready(hsi, 10) | ready(hse, 17) | ready(pll, 25);
    case rcc::cfgr: return reg(offset) | static_cast<std::uint32_t>(system_source_ - hsi + 1) << 2;
    case rcc::bdcr: return reg(offset) | ready(lse, 1);
    case rcc::csr: return reg(offset) | ready(lsi, 1);
    case rcc::crrcr: return reg(offset) | ready(hsi48, 1);
    default: return Peripheral::peek(offset);
    }
}

std::uint32_t ClockTree::widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) {
    return merged(peek(byte_offset & ~3U).value_or(0), byte_offset, size, value);
}

Time ClockTree::ignores_until(std::uint32_t offset, std::uint32_t value) {
    return offset > rcc::cicr && offset <= rcc::ccipr ? never_if_held(offset, value) : at_once;
}

bool ClockTree::write(std::uint32_t offset, std::uint32_t value) {
    switch (offset) {
    case rcc::cr: write_control(value); break;
    case rcc::pllcfgr: write_pll(value); break;
    case rcc::bdcr: write_backup_control(value); break;
    case rcc::cicr: reg(rcc::cifr) &= ~value; break;
    default:
        if (!keep(offset, value)) return false;
    }
    if (offset == rcc::csr && has_bit(value, rcc::rmvf)) reg(rcc::csr) &= ~rcc::reset_flags;
    switch_source(lsi, has_bit(reg(rcc::csr), 0), rcc::lsi_start_up);
    switch_source(hsi48, has_bit(reg(rcc::crrcr), 0), rcc::hsi48_start_up);
    advance();
    return true;
}

/// A start-up time of `never` is for a source that will not get ready.
void ClockTree::switch_source(Source source, bool on, Duration start_up) {
    if (sources_[source].on != on)
        sources_[source] = {on, on && start_up != never ? chip_.now() + start_up : never};
}

// What the system clock comes from cannot be stopped.
void ClockTree::write_control(std::uint32_t value) {
    const std::uint32_t before = reg(rcc::cr);
    value |= as_bit(system_source_ == pll, rcc::pllon) |
             1U << (root_of(system_source_) == hsi ? rcc::hsion : rcc::hseon);
    if (has_bit(before, rcc::hseon)) value ^= (before ^ value) & 1U << rcc::hsebyp;
    keep(rcc::cr, value);
    const bool bypasses = has_bit(value, rcc::hsebyp);
    Duration start_up = bypasses ? rcc::bypass_start_up : rcc::crystal_start_up;
    if (has_bit(value, rcc::hseon) && bypasses && external_.is_crystal) {
        chip_.note("HSEBYP is set, but this board has a crystal, so HSE never gets ready");
        start_up = never;
    }
    switch_source(hsi, has_bit(value, rcc::hsion), 0ns);
    switch_source(hse, has_bit(value, rcc::hseon), start_up);
    if (has_bit(value & ~before, rcc::pllon) && !pll_source())
        chip_.note("the PLL never gets ready, since PLLSRC in RCC_PLLCFGR gives it no clock");
}

void ClockTree::write_pll(std::uint32_t value) {
    const std::uint32_t before = reg(rcc::pllcfgr);
    keep(rcc::pllcfgr, value | as_bit(system_source_ == pll, rcc::pllren));
    const std::uint32_t changes = (before ^ reg(rcc::pllcfgr)) & ~rcc::pll_outputs;
    if (!has_bit(reg(rcc::cr), rcc::pllon) || changes == 0) return;
    chip_.note("the PLL's source and factors cannot be changed while PLLON is set");
    reg(rcc::pllcfgr) ^= changes;
}

// Only a reset of the backup domain lets the RTC have another source.
void ClockTree::write_backup_control(std::uint32_t value) {
    std::uint32_t& control = reg(rcc::bdcr);
    if (never_if_held(rcc::bdcr, value) == never || !power_.may_write_backup("RCC_BDCR")) return;
    if ((control & rcc::rtcsel) != 0) value ^= (value ^ control) & rcc::rtcsel;
    keep(rcc::bdcr, has_bit(value, rcc::bdrst) ? 1U << rcc::bdrst : value);
    switch_source(lse, has_bit(control, rcc::lseon), rcc::lse_start_up);
}

Time ClockTree::next_event() const {
    return std::ranges::min(sources_, {}, &Starting::ready_at).ready_at;
}

void ClockTree::advance() {
    for (const Source source : {lsi, lse, hsi, hse, pll, hsi48}) {
        if (source == pll) {
            const std::optional<Source> input = pll_source();
            switch_source(pll, has_bit(reg(rcc::cr), rcc::pllon) && input && sources_[*input].ready,
                          rcc::pll_lock_time);
        }
        if (sources_[source].ready_at > chip_.now()) continue;
        sources_[source] = {true, never, true};
        reg(rcc::cifr) |= reg(rcc::cier) & 1U << source;
        if (source == pll) check_pll();
    }
    const unsigned wanted = hsi - 1 + (reg(rcc::cfgr) & 3);
    if (sources_.at(wanted).ready) system_source_ = static_cast<Source>(wanted);
    on_change_();
}

void ClockTree::check_pll() const {
    const double input = pll_input_hz() / 1e6;
    const double oscillator = input * (reg(rcc::pllcfgr) >> 8 & 0x7F);
    if (input >= 2.66 && input <= 16 && oscillator >= 96 && oscillator <= 344) return;
    chip_.note_state(fmt::format(
        "the PLL makes {:.4g} MHz of {:.4g} MHz, and may make 96 to 344 MHz of 2.66 to 16 MHz; "
        "check PLLM and PLLN, and that HSE has {} MHz",
        oscillator, input, external_.hz / 1e6));
}

void ClockTree::check_system_clock() const {
    const std::uint32_t rate = system_hz();
    const std::uint32_t most = power_.in_low_range() ? 26'000'000 : 170'000'000;
    if (rate == 0 && !halted_) {
        chip_.fail("SYSCLK comes from the PLL, whose output is off; set PLLREN in RCC_PLLCFGR");
    } else if (rate > most) {
        chip_.fail(fmt::format("SYSCLK is {} MHz, and may be {} MHz{}", rate / 1e6, most / 1e6,
                               power_.in_low_range() ? " in the range that VOS in PWR_CR1 chooses"
                                                     : "; check the PLL's factors"));
    } else if (core_hz() > 150'000'000 && !power_.boosts()) {
        chip_.note("more than 150 MHz needs the boost mode; clear R1MODE in PWR_CR5 first");
    }
}

std::uint32_t ClockTree::interrupts() const { return as_bit(reg(rcc::cifr) != 0, 0); }

void ClockTree::halt() {
    reg(rcc::cr) = (reg(rcc::cr) & ~(1U << rcc::hseon | 1U << rcc::pllon)) | 1U << rcc::hsion;
    reg(rcc::cfgr) = (reg(rcc::cfgr) & ~3U) | 1;
    reg(rcc::crrcr) = 0;
    sources_[hse] = sources_[pll] = sources_[hsi48] = {};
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

std::optional<ClockTree::Source> ClockTree::pll_source() const {
    const std::uint32_t choice = reg(rcc::pllcfgr) & 3;
    return choice < 2 ? std::nullopt : std::optional{choice == 2 ? hsi : hse};
}

ClockTree::Source ClockTree::root_of(Source source) const {
    return source == pll ? pll_source().value_or(hsi) : source;
}

/// Of an oscillator.
std::uint32_t ClockTree::source_hz(Source source) const {
    if (!sources_[source].ready) return 0;
    switch (source) {
    case lsi: return 32'000;
    case lse: return 32'768;
    case hsi: return 16'000'000;
    case hsi48: return 48'000'000;
    default: return external_.hz;
    }
}

double ClockTree::pll_input_hz() const {
    return source_hz(root_of(pll)) / ((reg(rcc::pllcfgr) >> 4 & 0xF) + 1.0);
}

// Each output's divider follows its enable bit.
std::uint32_t ClockTree::pll_output_hz(unsigned enable_bit) const {
    const std::uint32_t settings = reg(rcc::pllcfgr);
    if (!sources_[pll].ready || !has_bit(settings, enable_bit)) return 0;
    std::uint32_t divider = 2 + 2 * (settings >> (enable_bit + 1) & 3);
    if (enable_bit == rcc::pllpen)
        divider = settings >> 27 != 0 ? settings >> 27 : (has_bit(settings, 17) ? 17 : 7);
    return static_cast<std::uint32_t>(
        std::llround(pll_input_hz() * (settings >> 8 & 0x7F) / divider));
}

std::uint32_t ClockTree::system_hz() const {
    if (halted_) return 0;
    return system_source_ == pll ? pll_output_hz(rcc::pllren) : source_hz(system_source_);
}

// The prescaler has no factor of 32.
std::uint32_t ClockTree::core_hz() const {
    const std::uint32_t field = reg(rcc::cfgr) >> 4 & 0xF;
    return system_hz() >> (field < 8 ? 0 : field - (field < 12 ? 7 : 6));
}

unsigned ClockTree::apb_shift(GateRegister in) const {
    if (in < GateRegister::apb1) return 0;
    const std::uint32_t field = reg(rcc::cfgr) >> (in == GateRegister::apb2 ? 11 : 8) & 7;
    return field < 4 ? 0 : field - 3;
}

unsigned ClockTree::choice_at(unsigned bit) const {
    return reg(bit < 32 ? rcc::ccipr : rcc::ccipr2) >> bit % 32 & 3;
}

// The timers of a bus that is slower than the core run at twice its rate.
std::uint32_t ClockTree::hz(const Gate& gate) const {
    using Choices = std::array<std::uint32_t, 4>;
    const unsigned shift = apb_shift(gate.in);
    const std::uint32_t bus = core_hz() >> shift;
    const unsigned choice = choice_at(gate.choice_bit);
    switch (gate.kernel) {
    case Kernel::timer: return core_hz() >> (std::max(shift, 1U) - 1);
    case Kernel::rtc:
        if (!has_bit(reg(rcc::bdcr), rcc::rtcen)) return 0;
        return Choices{0, source_hz(lse), source_hz(lsi),
                       source_hz(hse) / 32}[reg(rcc::bdcr) >> 8 & 3];
    case Kernel::serial: return Choices{bus, system_hz(), source_hz(hsi), source_hz(lse)}[choice];
    case Kernel::i2c: return Choices{bus, system_hz(), source_hz(hsi), 0}[choice];
    case Kernel::fdcan: return Choices{source_hz(hse), pll_output_hz(rcc::pllqen), bus, 0}[choice];
    case Kernel::adc: return Choices{0, pll_output_hz(rcc::pllpen), system_hz(), 0}[choice];
    case Kernel::rng: return Choices{source_hz(hsi48), 0, pll_output_hz(rcc::pllqen), 0}[choice];
    default: return bus;
    }
}

bool ClockTree::enabled(const Gate& gate) const {
    return gate.in == GateRegister::none ||
           has_bit(reg(static_cast<std::uint32_t>(gate.in)), gate.bit);
}

bool ClockTree::in_reset(const Gate& gate) const {
    return gate.in != GateRegister::none &&
           has_bit(reg(static_cast<std::uint32_t>(gate.in) - rcc::to_siblings), gate.bit);
}

bool ClockTree::backup_in_reset() const { return has_bit(reg(rcc::bdcr), rcc::bdrst); }

std::string_view ClockTree::fdcan_source() const {
    constexpr std::array names{"HSE", "the PLL's Q output", "PCLK1", "a reserved source"};
    return names.at(choice_at(rcc::fdcansel));
}

bool ClockTree::fdcan_runs_on_internal_oscillator() const {
    const unsigned choice = choice_at(rcc::fdcansel);
    return choice != 0 && root_of(choice == 1 ? pll : system_source_) == hsi;
}

}  // namespace liftbench::emulator::stm32g4
