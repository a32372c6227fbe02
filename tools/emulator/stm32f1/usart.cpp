#include "emulator/stm32f1/usart.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator::stm32f1 {
namespace {

namespace uart {
constexpr std::uint32_t sr = 0x00, dr = 0x04, brr = 0x08, cr1 = 0x0C, cr2 = 0x10, cr3 = 0x14;
constexpr std::array<Register, 7> registers{{{sr, 0, 0xC0},
                                             {dr},
                                             {brr, 0xFFFF},
                                             {cr1, 0x3FFF},
                                             {cr2, 0x7F6F},
                                             {cr3, 0x7FF},
                                             {0x18, 0xFFFF}}};

// Flags of SR. Those from `idle` up have their interrupt's enable bit in the same place of CR1.
constexpr std::uint32_t ore = 0x08, idle = 0x10, rxne = 0x20, tc = 0x40, txe = 0x80;
constexpr std::uint32_t mute = 0x02, re = 0x04, te = 0x08, pce = 0x400, nine_bits = 0x1000;
constexpr std::uint32_t ue = 0x2000, send_break = 0x01;
constexpr std::uint32_t format_bits = ue | te | re | pce | nine_bits;
constexpr std::uint32_t lin = 0x4000, irda_half_duplex_or_smartcard = 0x2A;
constexpr unsigned eie = 0, dmar = 6, dmat = 7;
}  // namespace uart

}  // namespace

Usart::Usart(Chip& chip, std::string name, Pins& pins, SerialLine& line)
    : SerialPort{chip, uart::registers, std::move(name), pins, line} {}

void Usart::reset() {
    SerialPort::reset();
    seen_ = 0;
}

bool Usart::enabled(std::uint32_t direction) const {
    return (reg(uart::cr1) & (uart::ue | direction)) == (uart::ue | direction);
}

SerialPort::Format Usart::format() const {
    const std::uint32_t length = reg(uart::cr1) & (uart::pce | uart::nine_bits);
    return {.sends = enabled(uart::te),
            .listens = enabled(uart::re),
            .bit_ticks = static_cast<double>(std::max(reg(uart::brr), 16U)),
            .bits = 10 + as_bit((length & uart::nine_bits) != 0, 0) +
                    as_bit(has_bit(reg(uart::cr2), 13), 0),
            .is_plain = length == 0,
            .seven_bits = length == uart::pce};
}

void Usart::was_read(std::uint32_t offset) {
    if (offset == uart::sr) seen_ = reg(uart::sr) & (uart::ore | uart::idle);
    if (offset != uart::dr) return;
    reg(uart::sr) &= ~(uart::rxne | std::exchange(seen_, 0));
    changed();
}

Time Usart::reads_same_until(std::uint32_t offset) {
    const bool acts = offset == uart::sr
                          ? seen_ != (reg(uart::sr) & (uart::ore | uart::idle))
                          : offset == uart::dr && (seen_ | (reg(uart::sr) & uart::rxne)) != 0;
    return acts ? at_once : never;
}

Time Usart::ignores_until(std::uint32_t offset, std::uint32_t value) {
    return offset > uart::dr ? never_if_held(offset, value) : at_once;
}

bool Usart::write(std::uint32_t offset, std::uint32_t value) {
    if (offset == uart::sr) {
        reg(uart::sr) &= value | ~(uart::rxne | uart::tc);
    } else if (offset == uart::dr) {
        transmit(static_cast<char>(value));
    } else {
        const std::uint32_t before = reg(uart::cr1);
        if (!keep(offset, value)) return false;
        if (offset != uart::cr1 || ((before ^ value) & uart::format_bits) != 0) rewired();
    }
    return (reg(uart::cr1) & (uart::mute | uart::send_break)) == 0 &&
           (reg(uart::cr2) & uart::lin) == 0 &&
           (reg(uart::cr3) & uart::irda_half_duplex_or_smartcard) == 0;
}

void Usart::transmit(char byte) {
    if (!enabled(uart::te))
        return chip_.note(fmt::format("{} sends nothing without UE and TE", name()));
    reg(uart::sr) &= ~uart::tc;
    if (!shifting()) return shift_out(byte);
    if ((reg(uart::sr) & uart::txe) == 0)
        chip_.note(fmt::format("{}_DR was written before TXE, so a byte is lost", name()));
    waiting_ = byte;
    reg(uart::sr) &= ~uart::txe;
}

std::optional<char> Usart::take_waiting() {
    const bool more = (reg(uart::sr) & uart::txe) == 0;
    reg(uart::sr) |= more ? uart::txe : uart::tc;
    return more ? std::optional{waiting_} : std::nullopt;
}

bool Usart::keep_arrived(char byte) {
    const bool has_room = (reg(uart::sr) & uart::rxne) == 0;
    if (has_room) reg(uart::dr) = static_cast<std::uint8_t>(byte);
    reg(uart::sr) |= has_room ? uart::rxne : uart::ore;
    return has_room;
}

void Usart::fall_idle() { reg(uart::sr) |= uart::idle; }

std::uint32_t Usart::interrupts() const {
    const bool overran = (reg(uart::sr) & uart::ore) != 0;
    const std::uint32_t flags = reg(uart::sr) | (overran ? uart::rxne : 0);
    return as_bit(
        (flags & reg(uart::cr1) & (uart::idle | uart::rxne | uart::tc | uart::txe)) != 0 ||
            (overran && has_bit(reg(uart::cr3), uart::eie) && has_bit(reg(uart::cr3), uart::dmar)),
        0);
}

std::uint32_t Usart::dma_requests() const {
    return as_bit(has_bit(reg(uart::cr3), uart::dmar) && (reg(uart::sr) & uart::rxne) != 0, 0) |
           as_bit(has_bit(reg(uart::cr3), uart::dmat) && (reg(uart::sr) & uart::txe) != 0 &&
                      enabled(uart::te),
                  1);
}

}  // namespace liftbench::emulator::stm32f1
