#include "emulator/stm32g4/dac.hpp"

namespace liftbench::emulator::stm32g4 {
namespace {

namespace dac {
constexpr std::uint32_t cr = 0x00, swtrgr = 0x04, first_holder = 0x08, dor1 = 0x2C, sr = 0x34;
constexpr std::uint32_t ccr = 0x38, mcr = 0x3C;
constexpr std::array<Register, 14> registers{{{cr, 0x7FFF7FFF},
                                              {swtrgr},
                                              {dor1},
                                              {0x30},
                                              {sr},
                                              {ccr, 0x1F001F},
                                              {mcr, 0x307C307},
                                              {0x40, 0x3FF},
                                              {0x44, 0x3FF},
                                              {0x48, 0x3FF03FF, 0x10001},
                                              {0x4C, 0xFF00FF, 0x10001},
                                              {0x58, 0xFFFF1FFF},
                                              {0x5C, 0xFFFF1FFF},
                                              {0x60, 0xF0F0F0F}}};
constexpr unsigned en = 0, ten = 1, dmaen = 12, dmaudr = 13, cen = 14, rdy = 11;
constexpr std::uint32_t waves = 0xC000C0, doubles_or_signs = 0x3000300, underruns = 0x20002000;
constexpr std::uint32_t only_inside = 3, right_trim = 16;

/// Three registers hold the first channel's value, three the second's, and three both. Of each
/// three, these are the layouts: 12 bits on the right, 12 on the left, and 8.
struct Layout {
    unsigned shift, width, second_shift;
};
constexpr std::array<Layout, 3> layouts{{{0, 12, 16}, {4, 12, 20}, {0, 8, 8}}};

constexpr bool holds(std::uint32_t offset) { return offset >= first_holder && offset < dor1; }

/// Calls `visit` with each channel of a holding register, and the place and width of its value.
template <typename Visit>
void for_each_field(std::uint32_t offset, Visit visit) {
    const std::uint32_t index = (offset - first_holder) / 4;
    const Layout& layout = layouts.at(index % 3);
    visit(index / 3 % 2, layout.shift, layout.width);
    if (index / 3 == 2) visit(1U, layout.second_shift, layout.width);
}
}  // namespace dac

}  // namespace

Dac::Dac(Chip& chip, unsigned number, Pins& pins, Triggers& triggers)
    : Peripheral{chip, dac::registers}, number_{number}, pins_{pins}, triggers_{triggers} {}

void Dac::reset() {
    reset_registers();
    held_ = {};
    requests_ = 0;
    for (const unsigned channel : {0U, 1U}) follow(channel);
}

std::optional<std::uint32_t> Dac::peek(std::uint32_t offset) {
    std::uint32_t value = 0;
    if (dac::holds(offset)) {
        dac::for_each_field(offset, [&](unsigned channel, unsigned shift, unsigned width) {
            value |= held_.at(channel) >> (12 - width) << shift;
        });
        return value;
    }
    if (offset != dac::sr) return Peripheral::peek(offset);
    for (const unsigned channel : {0U, 1U}) {
        const std::uint32_t control = half_of(dac::cr, channel);
        const bool trimmed =
            has_bit(control, dac::cen) && half_of(dac::ccr, channel) >= dac::right_trim;
        value |= (as_bit(has_bit(control, dac::en), dac::rdy) | as_bit(trimmed, dac::cen))
                 << 16 * channel;
    }
    return value | reg(dac::sr);
}

Time Dac::ignores_until(std::uint32_t offset, std::uint32_t value) {
    return dac::holds(offset) && peek(offset) == value ? never : at_once;
}

bool Dac::write(std::uint32_t offset, std::uint32_t value) {
    if (dac::holds(offset)) {
        hold(offset, value);
    } else if (!keep(offset, value)) {
        return false;
    }
    if (offset == dac::sr) reg(dac::sr) &= ~value;
    for (const unsigned channel : {0U, 1U}) {
        if (offset == dac::swtrgr && has_bit(value, channel) &&
            (half_of(dac::cr, channel) & 0x3C) == 0)
            reg(dac::dor1 + 4 * channel) = held_.at(channel);
        follow(channel);
    }
    // The choices from 9 on are HRTIM's.
    for (const unsigned channel : {0U, 1U}) {
        const std::uint32_t control = half_of(dac::cr, channel);
        if (has_bit(control, dac::ten) && (control >> 2 & 0xF) > 8) return false;
    }
    return (reg(dac::cr) & dac::waves) == 0 && (reg(dac::mcr) & dac::doubles_or_signs) == 0;
}

void Dac::hold(std::uint32_t offset, std::uint32_t value) {
    dac::for_each_field(offset, [&](unsigned channel, unsigned shift, unsigned width) {
        held_.at(channel) = (value >> shift & ((1U << width) - 1)) << (12 - width);
    });
}

void Dac::follow(unsigned channel) {
    const std::array<TriggerLine, 16> lines{no_trigger,      timer_output(number_ == 3 ? 1 : 8),
                                            timer_output(7), timer_output(15),
                                            timer_output(2), timer_output(4),
                                            exti_event(9),   timer_output(6),
                                            timer_output(3)};
    const std::uint32_t control = half_of(dac::cr, channel);
    const bool is_on = has_bit(control, dac::en);
    const bool awaits = has_bit(control, dac::ten);
    triggers_.connect(*this, channel, is_on && awaits ? lines.at(control >> 2 & 0xF) : no_trigger);
    if (!has_bit(control, dac::dmaen)) requests_ &= ~(1U << channel);
    std::uint32_t& output = reg(dac::dor1 + 4 * channel);
    if (!awaits) output = held_.at(channel);
    const double volts = Pins::supply_volts * output / 4096;
    const bool reaches_pin = is_on && (half_of(dac::mcr, channel) & 3) != dac::only_inside;
    pins_.put(pin(channel), *this,
              reaches_pin ? std::optional{PinOutput{volts > Pins::supply_volts / 2, {}, volts}}
                          : std::nullopt);
}

void Dac::trigger_changed(unsigned input, bool high) {
    if (!high) return;
    reg(dac::dor1 + 4 * input) = held_.at(input);
    reg(dac::sr) |= as_bit(has_bit(requests_, input), 16 * input + dac::dmaudr);
    requests_ |= 1U << input;
    follow(input);
    changed();
}

void Dac::dma_served(unsigned request) {
    requests_ &= ~(1U << request);
    changed();
}

std::uint32_t Dac::interrupts() const {
    return as_bit((reg(dac::sr) & reg(dac::cr) & dac::underruns) != 0, 0);
}

}  // namespace liftbench::emulator::stm32g4
