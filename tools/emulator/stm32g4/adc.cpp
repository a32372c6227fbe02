#include "emulator/stm32g4/adc.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "emulator/stm32g4/adc_registers.hpp"
#include "emulator/stm32g4/g474_description.hpp"

namespace liftbench::emulator::stm32g4 {
namespace {

constexpr std::array<Register, 21> adc_registers{{{adc::isr},
                                                  {adc::ier, 0x7FF},
                                                  {adc::cr, 0x70000000, 0x20000000},
                                                  {adc::cfgr, 0xFFFFFFFB, 0x80000000},
                                                  {adc::cfgr2, 0xE0107FF},
                                                  {adc::smpr1, 0xBFFFFFFF},
                                                  {0x18, 0x7FFFFFF},
                                                  {adc::tr1, 0xFFF7FFF, 0xFFF0000},
                                                  {0x24, 0xFF00FF, 0xFF0000},
                                                  {0x28, 0xFF00FF, 0xFF0000},
                                                  {adc::sqr1, 0x1F7DF7CF},
                                                  {0x34, 0x1F7DF7DF},
                                                  {0x38, 0x1F7DF7DF},
                                                  {0x3C, 0x7DF},
                                                  {adc::dr},
                                                  {adc::jsqr, 0xFBEFBFFF},
                                                  {adc::awd2cr, 0x7FFFF},
                                                  {0xA4, 0x7FFFF},
                                                  {adc::difsel, 0x7FFFE},
                                                  {0xB4, 0x7F007F},
                                                  {adc::gcomp, 0x3FFF}}};

constexpr Ticks calibration_ticks = 116;
constexpr Ticks ticks_to_get_ready = 4;
constexpr std::uint32_t fastest_adc_hz = 60'000'000;

/// Triggered oversampling, and sampling times that a trigger ends.
constexpr std::uint32_t unmodelled_sampling = 0xA000200;

}  // namespace

Adc::Adc(Chip& chip, unsigned number, AdcCommon& common, const Pins& pins, Triggers& triggers)
    : Peripheral{chip, adc_registers},
      number_{number},
      common_{common},
      pins_{pins},
      triggers_{triggers} {
    for (std::uint32_t rank = 0; rank < 4; ++rank) {
        add_register({adc::ofr1 + 4 * rank, 0xFF000FFF});
        add_register({adc::jdr1 + 4 * rank});
    }
    common.members.push_back(this);
}

void Adc::reset() {
    reset_registers();
    state_ = {};
    connect_triggers();
}

void Adc::was_read(std::uint32_t offset) {
    if (offset == adc::dr) {
        reg(adc::isr) &= ~(1U << adc::eoc);
        if (state_.converted_at == no_tick) convert_next();
    } else if (offset >= adc::jdr1 && offset < adc::awd2cr) {
        reg(adc::isr) &= ~(1U << adc::jeoc);
    } else {
        return;
    }
    changed();
}

Time Adc::reads_same_until(std::uint32_t offset) {
    const bool clears = offset == adc::dr
                            ? has_bit(reg(adc::isr), adc::eoc)
                            : offset >= adc::jdr1 && has_bit(reg(adc::isr), adc::jeoc);
    return clears ? at_once : never;
}

bool Adc::write(std::uint32_t offset, std::uint32_t value) {
    if (!keep(offset, value)) return false;
    if (offset == adc::isr) reg(adc::isr) &= ~value;
    if (offset == adc::cr) write_control(value);
    if (state_.converted_at == no_tick) convert_next();
    const bool queues =
        has_bit(reg(adc::cr), adc::adstart + injected) && !has_bit(reg(adc::cfgr), adc::jqdis);
    return reg(adc::difsel) == 0 && (reg(adc::cfgr2) & unmodelled_sampling) == 0 && !queues;
}

// Software can only set the bits that give commands, and the ADC clears them.
void Adc::write_control(std::uint32_t value) {
    std::uint32_t& control = reg(adc::cr);
    const std::uint32_t raised = value & ~control;
    if (has_bit(raised, adc::adcal) && check_supply_and_clock()) {
        control |= 1U << adc::adcal;
        state_.calibrated_at = ticks() + calibration_ticks;
    }
    if (has_bit(raised, adc::aden) && check_supply_and_clock()) {
        control |= 1U << adc::aden;
        state_.ready_at = ticks() + ticks_to_get_ready;
    }
    for (const Group group : {regular, injected}) {
        if (has_bit(value, adc::adstp + group) || has_bit(value, adc::addis)) {
            stop_both(group);
        } else if (has_bit(raised, adc::adstart + group) && !has_bit(control, adc::aden)) {
            chip_.note(fmt::format("ADC{} converts nothing without ADEN", number_));
        } else if (has_bit(raised, adc::adstart + group)) {
            control |= 1U << (adc::adstart + group);
            if (trigger_edges(group) == 0) start_both(group);
        }
    }
    if (has_bit(value, adc::addis)) {
        control &= ~(1U << adc::aden);
        state_ = {};
    }
    connect_triggers();
}

/// False if the ADC cannot take a command. Without a clock it takes one, and never ends it.
bool Adc::check_supply_and_clock() {
    if (has_bit(reg(adc::cr), adc::deeppwd) || !has_bit(reg(adc::cr), adc::advregen)) {
        chip_.note(fmt::format("ADC{} has no supply; clear DEEPPWD, then set ADVREGEN", number_));
        return false;
    }
    if (clock().hz() == 0) {
        chip_.note(
            fmt::format("ADC{} has no clock; choose one in RCC_CCIPR, or by CKMODE", number_));
    } else if (clock().hz() > fastest_adc_hz) {
        chip_.note(fmt::format("ADC{} runs at {} MHz, and may at 60 MHz; set PRESC or CKMODE",
                               number_, clock().hz() / 1e6));
    }
    return true;
}

void Adc::stop(Group group) {
    reg(adc::cr) &= ~(1U << (adc::adstart + group));
    const bool was_running = running_group() == group;
    state_.groups[group] = {};
    if (was_running) convert_next();
    changed();
}

/// Bit 0 for rising edges, and bit 1 for falling ones. With neither, software starts the group.
std::uint32_t Adc::trigger_edges(Group group) const {
    return (group == regular ? reg(adc::cfgr) >> 10 : reg(adc::jsqr) >> 7) & 3;
}

void Adc::connect_triggers() {
    for (const Group group : {regular, injected}) {
        const bool awaits =
            has_bit(reg(adc::cr), adc::adstart + group) && trigger_edges(group) != 0;
        const std::uint32_t choice =
            (group == regular ? reg(adc::cfgr) >> 5 : reg(adc::jsqr) >> 2) & 0x1F;
        triggers_.connect(
            *this, group,
            awaits ? g474_adc_trigger(number_, group == injected, choice) : no_trigger);
    }
}

void Adc::trigger_changed(unsigned input, bool high) {
    const auto group = static_cast<Group>(input);
    if (has_bit(trigger_edges(group), high ? 0 : 1)) start_both(group);
}

Adc* Adc::slave_for(Group group) const {
    constexpr std::uint32_t both = 1, only_injected = 5, only_regular = 6;
    const std::uint32_t mode = common_.control() & 0x1F;
    const bool shares = mode == both || mode == (group == regular ? only_regular : only_injected);
    return shares && common_.members[0] == this ? common_.members[1] : nullptr;
}

void Adc::start_both(Group group) {
    start(group);
    if (Adc* const slave = slave_for(group)) slave->start(group);
}

void Adc::stop_both(Group group) {
    stop(group);
    if (Adc* const slave = slave_for(group)) slave->stop(group);
}

// An injected group interrupts a regular conversion, which then begins again.
void Adc::start(Group group) {
    Sequence& sequence = state_.groups[group];
    if (!has_bit(reg(adc::cr), adc::aden) || sequence.active) return;
    sequence.active = true;
    sequence.left_in_part = group == regular ? (reg(adc::cfgr) >> 17 & 7) + 1 : 1;
    if (running_group() == group) convert_next();
    changed();
}

bool Adc::discontinuous(Group group) const {
    return has_bit(reg(adc::cfgr), group == regular ? adc::discen : adc::jdiscen);
}

// SQR1 has the length where its first channel would be.
unsigned Adc::channel_of(Group group) const {
    const unsigned rank = state_.groups[group].rank;
    if (group == injected) return reg(adc::jsqr) >> (9 + 6 * rank) & 0x1F;
    return reg(adc::sqr1 + (rank + 1) / 5 * 4) >> (rank + 1) % 5 * 6 & 0x1F;
}

void Adc::convert_next() {
    const Group group = running_group();
    const bool awaits_read = group == regular && has_bit(reg(adc::cfgr), adc::autdly) &&
                             has_bit(reg(adc::isr), adc::eoc);
    state_.converted_at = state_.groups[group].active && state_.is_ready && !awaits_read
                              ? ticks() + conversion_ticks(group)
                              : no_tick;
}

Time Adc::next_event() const {
    return clock().time_of(std::min({state_.converted_at, state_.calibrated_at, state_.ready_at}));
}

void Adc::advance() {
    const Ticks now = ticks();
    if (state_.calibrated_at <= now) {
        state_.calibrated_at = no_tick;
        reg(adc::cr) &= ~(1U << adc::adcal);
    }
    if (state_.ready_at <= now) {
        state_.ready_at = no_tick;
        state_.is_ready = true;
        reg(adc::isr) |= 1U << adc::adrdy;
        convert_next();
    }
    if (state_.converted_at <= now) finish_conversion();
}

void Adc::finish_conversion() {
    const Group group = running_group();
    Sequence& sequence = state_.groups[group];
    const unsigned channel = channel_of(group);
    const std::uint32_t value = measure(channel);
    watch(group, channel, value);
    store(group, result_of(group, channel, value));
    const std::uint32_t last_rank = group == regular ? reg(adc::sqr1) & 0xF : reg(adc::jsqr) & 3;
    if (++sequence.rank > last_rank) {
        sequence.rank = 0;
        reg(adc::isr) |= 1U << (group == regular ? adc::eos : adc::jeos);
        if (group == injected || !has_bit(reg(adc::cfgr), adc::cont)) end_part(group);
        if (group == regular && has_bit(reg(adc::cfgr), adc::jauto)) start(injected);
    } else if (discontinuous(group) && --sequence.left_in_part == 0) {
        end_part(group);
    }
    convert_next();
}

// A group that awaits triggers stays started.
void Adc::end_part(Group group) {
    state_.groups[group].active = false;
    if (trigger_edges(group) == 0) reg(adc::cr) &= ~(1U << (adc::adstart + group));
}

void Adc::dma_served(unsigned /*request*/) {
    state_.dma_request = false;
    changed();
}

// Without DMACFG the conversions end with the buffer, even if the DMA channel is circular.
void Adc::dma_finished(unsigned /*request*/) {
    constexpr unsigned dmacfg = 1, common_dmacfg = 13;
    const bool is_shared = slave_for(regular) != nullptr && (common_.control() & adc::mdma) != 0;
    if (is_shared ? has_bit(common_.control(), common_dmacfg) : has_bit(reg(adc::cfgr), dmacfg))
        return;
    stop_both(regular);
    connect_triggers();
}

std::uint32_t Adc::interrupts() const { return as_bit((reg(adc::isr) & reg(adc::ier)) != 0, 0); }

}  // namespace liftbench::emulator::stm32g4
