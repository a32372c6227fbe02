#include "emulator/stm32f1/adc.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace liftbench::emulator::stm32f1 {
namespace {

namespace adc {
constexpr std::uint32_t sr = 0x00, cr1 = 0x04, cr2 = 0x08, smpr1 = 0x0C, smpr2 = 0x10, jofr1 = 0x14;
constexpr std::uint32_t htr = 0x24, ltr = 0x28, sqr1 = 0x2C, sqr2 = 0x30, sqr3 = 0x34, jsqr = 0x38;
constexpr std::uint32_t jdr1 = 0x3C, dr = 0x4C;
constexpr std::array<Register, 11> registers{{{sr},
                                              {cr2, 0xFEF90F},
                                              {smpr1, 0xFFFFFF},
                                              {smpr2, 0x3FFFFFFF},
                                              {htr, 0xFFF, 0xFFF},
                                              {ltr, 0xFFF},
                                              {sqr1, 0xFFFFFF},
                                              {sqr2, 0x3FFFFFFF},
                                              {sqr3, 0x3FFFFFFF},
                                              {jsqr, 0x3FFFFF},
                                              {dr}}};
constexpr std::uint32_t awd = 0x01, eoc = 0x02, jeoc = 0x04, jstrt = 0x08, strt = 0x10;
constexpr unsigned eocie = 5, awdie = 6, jeocie = 7, scan = 8, awdsgl = 9, jauto = 10, discen = 11;
constexpr unsigned jdiscen = 12, jawden = 22, awden = 23;
constexpr unsigned adon = 0, cont = 1, dma = 8, align = 11, jextsel = 12, jexttrig = 15;
constexpr unsigned extsel = 17, exttrig = 20, jswstart = 21, swstart = 22, tsvrefe = 23;
constexpr std::uint32_t cal = 0x4, rstcal = 0x8;
constexpr unsigned software_trigger = 7;
constexpr unsigned both_simultaneous = 1, injected_simultaneous = 5, regular_simultaneous = 6;

/// Each sampling time, and the 12.5 cycles of the conversion itself.
constexpr std::array<Ticks, 8> conversion_cycles{14, 20, 26, 41, 54, 68, 84, 252};
constexpr Ticks calibration_cycles = 83;
constexpr std::uint32_t fastest_hz = 14'000'000;

// The data sheet's typical values, at 25 °C.
constexpr double sensor_volts = 1.43;
constexpr double reference_volts = 1.20;
}  // namespace adc

}  // namespace

Adc::Adc(Chip& chip, const AdcDescription& description, const Pins& pins, Triggers& triggers,
         Adc* partner)
    : Peripheral{chip, adc::registers},
      description_{description},
      pins_{pins},
      triggers_{triggers},
      partner_{partner} {
    add_register({adc::cr1, partner != nullptr ? 0xCFFFFFU : 0xC0FFFFU});
    for (std::uint32_t rank = 0; rank < 4; ++rank) {
        add_register({adc::jofr1 + 4 * rank, 0xFFF});
        add_register({adc::jdr1 + 4 * rank});
    }
}

void Adc::reset() {
    reset_registers();
    state_ = {};
    connect_triggers();
}

std::optional<std::uint32_t> Adc::peek(std::uint32_t offset) {
    if (offset == adc::dr && shares(regular)) return reg(adc::dr) | partner_->reg(adc::dr) << 16;
    return Peripheral::peek(offset);
}

void Adc::was_read(std::uint32_t offset) {
    if (offset != adc::dr) return;
    reg(adc::sr) &= ~adc::eoc;
    changed();
}

Time Adc::reads_same_until(std::uint32_t offset) {
    return offset == adc::dr && (reg(adc::sr) & adc::eoc) != 0 ? at_once : never;
}

bool Adc::write(std::uint32_t offset, std::uint32_t value) {
    if (offset == adc::sr) reg(adc::sr) &= value;
    if (offset == adc::cr2) {
        write_control(value);
    } else if (!keep(offset, value)) {
        return false;
    }
    return (reg(adc::cr1) >> 16 & 0xF) == 0 || shares(regular) || shares(injected);
}

// Writing ADON again starts a conversion, unless another bit changes with it.
void Adc::write_control(std::uint32_t value) {
    const std::uint32_t before = reg(adc::cr2);
    keep(adc::cr2, value);
    const bool again = before == reg(adc::cr2);
    connect_triggers();
    if (!has_bit(value, adc::adon)) {
        state_ = {};
        return;
    }
    if ((value & (adc::cal | adc::rstcal)) != 0 && state_.calibrated_at == no_tick)
        state_.calibrated_at = ticks() + ((value & adc::cal) != 0 ? adc::calibration_cycles : 2);
    const auto by_software = [&](unsigned request, unsigned choice, unsigned enable) {
        if (!has_bit(value, request)) return false;
        const bool chosen =
            (value >> choice & 7) == adc::software_trigger && has_bit(value, enable);
        if (chosen) reg(adc::cr2) &= ~(1U << request);
        return chosen;
    };
    if (by_software(adc::swstart, adc::extsel, adc::exttrig) || again) start_both(regular);
    if (by_software(adc::jswstart, adc::jextsel, adc::jexttrig)) start_both(injected);
}

void Adc::connect_triggers() {
    const auto line = [this](const auto& lines, unsigned choice, unsigned enable) {
        const unsigned chosen = reg(adc::cr2) >> choice & 7;
        return has_bit(reg(adc::cr2), enable) && chosen < lines.size() ? lines[chosen] : no_trigger;
    };
    triggers_.connect(*this, regular,
                      line(description_.regular_triggers, adc::extsel, adc::exttrig));
    triggers_.connect(*this, injected,
                      line(description_.injected_triggers, adc::jextsel, adc::jexttrig));
}

void Adc::trigger_changed(unsigned input, bool high) {
    if (high) start_both(static_cast<Group>(input));
}

bool Adc::shares(Group group) const {
    const unsigned mode = reg(adc::cr1) >> 16 & 0xF;
    return mode == adc::both_simultaneous ||
           mode == (group == regular ? adc::regular_simultaneous : adc::injected_simultaneous);
}

void Adc::start_both(Group group) {
    start(group);
    if (shares(group)) partner_->start(group);
}

// An injected group interrupts a regular conversion, which then begins again.
void Adc::start(Group group) {
    Sequence& sequence = state_.groups[group];
    if (!has_bit(reg(adc::cr2), adc::adon) || clock().hz() == 0 || sequence.active) return;
    if (clock().hz() > adc::fastest_hz) {
        chip_.note_state(
            fmt::format("ADC{} runs at {} MHz, and may at 14 MHz; set ADCPRE in RCC_CFGR",
                        description_.number, clock().hz() / 1e6));
    }
    sequence.active = true;
    sequence.left_in_part = group == regular ? (reg(adc::cr1) >> 13 & 7) + 1 : 1;
    reg(adc::sr) |= group == regular ? adc::strt : adc::jstrt;
    if (group == injected || !state_.groups[injected].active) convert_next();
    changed();
}

bool Adc::discontinuous(Group group) const {
    return has_bit(reg(adc::cr1), group == regular ? adc::discen : adc::jdiscen);
}

unsigned Adc::length_of(Group group) const {
    if (!has_bit(reg(adc::cr1), adc::scan) && !discontinuous(group)) return 1;
    return (reg(group == regular ? adc::sqr1 : adc::jsqr) >> 20) + 1;
}

// A short injected sequence takes the last places of JSQR.
unsigned Adc::channel_of(Group group) const {
    const unsigned rank = state_.groups[group].rank;
    if (group == regular) return reg(adc::sqr3 - rank / 6 * 4) >> rank % 6 * 5 & 0x1F;
    return reg(adc::jsqr) >> std::min(3 - (reg(adc::jsqr) >> 20) + rank, 3U) * 5 & 0x1F;
}

void Adc::convert_next() {
    state_.converted_at = no_tick;
    const Group group = state_.groups[injected].active ? injected : regular;
    if (!state_.groups[group].active) return;
    const unsigned channel = channel_of(group);
    const std::uint32_t times = reg(channel < 10 ? adc::smpr2 : adc::smpr1);
    state_.converted_at = ticks() + adc::conversion_cycles.at(times >> channel % 10 * 3 & 7);
}

Time Adc::next_event() const {
    return clock().time_of(std::min(state_.converted_at, state_.calibrated_at));
}

void Adc::advance() {
    const Ticks now = ticks();
    if (state_.calibrated_at <= now) {
        state_.calibrated_at = no_tick;
        reg(adc::cr2) &= ~(adc::cal | adc::rstcal);
    }
    if (state_.converted_at <= now) finish_conversion();
}

void Adc::finish_conversion() {
    const Group group = state_.groups[injected].active ? injected : regular;
    Sequence& sequence = state_.groups[group];
    const unsigned channel = channel_of(group);
    const std::uint32_t value = measure(channel);
    watch(group, channel, value);
    store(group, value);
    if (++sequence.rank >= length_of(group)) {
        sequence = {.active = group == regular && has_bit(reg(adc::cr2), adc::cont)};
        reg(adc::sr) |= group == regular ? adc::eoc : adc::eoc | adc::jeoc;
        if (group == regular && has_bit(reg(adc::cr1), adc::jauto)) start(injected);
    } else if (discontinuous(group) && --sequence.left_in_part == 0) {
        sequence.active = false;
        reg(adc::sr) |= adc::eoc;
    }
    convert_next();
}

std::uint32_t Adc::measure(unsigned channel) const {
    double volts = pins_.volts(pin(channel));
    if (channel >= 16 && description_.number == 1 && has_bit(reg(adc::cr2), adc::tsvrefe))
        volts = channel == 16 ? adc::sensor_volts : adc::reference_volts;
    return static_cast<std::uint32_t>(
        std::lround(std::clamp(volts / Pins::supply_volts * 4096, 0.0, 4095.0)));
}

void Adc::watch(Group group, unsigned channel, std::uint32_t value) {
    const std::uint32_t control = reg(adc::cr1);
    const bool guarded = has_bit(control, group == regular ? adc::awden : adc::jawden) &&
                         (!has_bit(control, adc::awdsgl) || channel == (control & 0x1F));
    if (guarded && (value > reg(adc::htr) || value < reg(adc::ltr))) reg(adc::sr) |= adc::awd;
}

// An injected result has its offset taken off, and so has a sign.
void Adc::store(Group group, std::uint32_t value) {
    const bool left = has_bit(reg(adc::cr2), adc::align);
    if (group == regular) {
        reg(adc::dr) = left ? value << 4 : value;
        state_.dma_request = has_bit(reg(adc::cr2), adc::dma);
        return;
    }
    const std::uint32_t place = 4 * state_.groups[injected].rank;
    reg(adc::jdr1 + place) = (value - reg(adc::jofr1 + place)) << (left ? 3 : 0) & 0xFFFF;
}

void Adc::dma_served(unsigned /*request*/) {
    state_.dma_request = false;
    changed();
}

std::uint32_t Adc::interrupts() const {
    const auto raises = [this](std::uint32_t flag, unsigned enable) {
        return (reg(adc::sr) & flag) != 0 && has_bit(reg(adc::cr1), enable);
    };
    return as_bit(raises(adc::eoc, adc::eocie) || raises(adc::awd, adc::awdie) ||
                      raises(adc::jeoc, adc::jeocie),
                  0);
}

}  // namespace liftbench::emulator::stm32f1
