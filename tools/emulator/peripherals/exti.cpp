#include "emulator/peripherals/exti.hpp"

#include <bit>

namespace liftbench::emulator {
namespace {

namespace exti {
constexpr std::uint32_t imr = 0x00, emr = 0x04, rtsr = 0x08, ftsr = 0x0C, swier = 0x10, pr = 0x14;
}

}  // namespace

Exti::Exti(Chip& chip, std::uint32_t lines, Pins& pins, Triggers& triggers, SystemControl& system,
           std::span<const Register> more)
    : Peripheral{chip}, pins_{pins}, triggers_{triggers}, system_{system} {
    for (std::uint32_t offset = 0; offset <= exti::pr; offset += 4) add_register({offset, lines});
    for (const Register& each : more) add_register(each);
    pins.add_listener(*this);
}

std::vector<Pin> Exti::pins_chosen_by(const std::array<std::uint32_t, 4>& registers) {
    std::vector<Pin> all;
    all.reserve(Pin::per_port);
    for (unsigned line = 0; line < Pin::per_port; ++line)
        all.push_back(
            {static_cast<char>('A' + (registers.at(line / 4) >> line % 4 * 4 & 0xF)), line});
    return all;
}

bool Exti::write(std::uint32_t offset, std::uint32_t value) {
    if (offset == exti::pr) {
        reg(exti::pr) &= ~value;
        reg(exti::swier) &= ~value;
        return true;
    }
    if (offset != exti::swier) {
        // Edges of a wave that nobody has followed so far lie in the past.
        pins_.senses_change();
        return keep(offset, value);
    }
    const std::uint32_t before = reg(exti::swier);
    keep(offset, value);
    for (std::uint32_t raised = reg(exti::swier) & ~before; raised != 0; raised &= raised - 1)
        fire(static_cast<unsigned>(std::countr_zero(raised)));
    return true;
}

std::uint32_t Exti::interrupts() const { return reg(exti::pr) & reg(exti::imr); }

void Exti::pin_changed(Pin changed_pin, bool high) {
    if (pin(changed_pin.number) == changed_pin) edge(changed_pin.number, high);
}

bool Exti::senses(Pin sensed) const {
    return pin(sensed.number) == sensed &&
           has_bit(reg(exti::rtsr) | reg(exti::ftsr), sensed.number);
}

void Exti::edge(unsigned line, bool rising) {
    if (has_bit(reg(rising ? exti::rtsr : exti::ftsr), line)) fire(line);
}

void Exti::fire(unsigned line) {
    reg(exti::pr) |= reg(exti::imr) & 1U << line;
    changed();
    if (!has_bit(reg(exti::emr), line)) return;
    system_.send_event();
    triggers_.pulse(exti_event(line));
}

}  // namespace liftbench::emulator
