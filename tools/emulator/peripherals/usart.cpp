#include "emulator/peripherals/usart.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator {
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
constexpr std::uint32_t lin = 0x4000, irda_half_duplex_or_smartcard = 0x2A;
constexpr unsigned eie = 0, dmar = 6, dmat = 7;
constexpr unsigned tx = 0, rx = 1;
}  // namespace uart

constexpr double baud_tolerance = 0.03;

}  // namespace

Usart::Usart(Chip& chip, std::string name, Pins& pins, SerialLine& line)
    : Peripheral{chip, uart::registers}, name_{std::move(name)}, pins_{pins}, line_{line} {}

void Usart::reset() {
    reset_registers();
    rewired();
    state_ = {};
    text_ = {};
    if (line_.receiver == nullptr && name_ == line_.usart) line_.receiver = this;
}

bool Usart::enabled(std::uint32_t direction) const {
    return (reg(uart::cr1) & (uart::ue | direction)) == (uart::ue | direction);
}

double Usart::baud() const {
    return static_cast<double>(clock().hz()) / std::max(reg(uart::brr), 1U);
}

// An idle transmitter holds its pin high. The bits of a byte do not show there.
void Usart::rewired() {
    const Pin driven = enabled(uart::te) ? pin(uart::tx) : Pin{};
    if (driven != state_.driven)
        pins_.put(std::exchange(state_.driven, driven), *this, std::nullopt);
    pins_.put(driven, *this, PinOutput{true});
    if (line_.use != SerialLine::Use::console) return;
    if (enabled(uart::re) && (line_.receiver == nullptr || name_ == line_.usart ||
                              (line_.receiver->peek(uart::cr1).value_or(0) & uart::re) == 0)) {
        if (line_.receiver != nullptr) line_.receiver->changed();
        line_.receiver = this;
    }
    if (line_.receiver == this && reg(uart::brr) != 0 && baud() >= 1) {
        // The far end sends ten bits a byte, and waits where the firmware takes more.
        line_.baud =
            std::max(1U, static_cast<std::uint32_t>(Ticks{clock().hz()} * 10 / byte_ticks()));
    }
}

void Usart::was_read(std::uint32_t offset) {
    if (offset == uart::sr) state_.seen = reg(uart::sr) & (uart::ore | uart::idle);
    if (offset != uart::dr) return;
    reg(uart::sr) &= ~(uart::rxne | std::exchange(state_.seen, 0));
    changed();
}

Time Usart::reads_same_until(std::uint32_t offset) {
    const bool acts = offset == uart::sr
                          ? state_.seen != (reg(uart::sr) & (uart::ore | uart::idle))
                          : offset == uart::dr && (state_.seen | (reg(uart::sr) & uart::rxne)) != 0;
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
        if (offset != uart::cr1 || ((before ^ value) & (uart::ue | uart::te | uart::re)) != 0)
            rewired();
    }
    return (reg(uart::cr1) & (uart::mute | uart::send_break)) == 0 &&
           (reg(uart::cr2) & uart::lin) == 0 &&
           (reg(uart::cr3) & uart::irda_half_duplex_or_smartcard) == 0;
}

Ticks Usart::byte_ticks() const {
    const Ticks bits = 10 + as_bit((reg(uart::cr1) & uart::nine_bits) != 0, 0) +
                       as_bit(has_bit(reg(uart::cr2), 13), 0);
    return bits * std::max(reg(uart::brr), 16U);
}

void Usart::transmit(char byte) {
    if (!enabled(uart::te))
        return chip_.note(fmt::format("{} sends nothing without UE and TE", name_));
    reg(uart::sr) &= ~uart::tc;
    if (state_.shifted_at == no_tick) {
        state_.shifting = byte;
        state_.shifted_at = ticks() + byte_ticks();
        return;
    }
    if ((reg(uart::sr) & uart::txe) == 0)
        chip_.note(fmt::format("{}_DR was written before TXE, so a byte is lost", name_));
    state_.waiting = byte;
    reg(uart::sr) &= ~uart::txe;
}

Time Usart::next_event() const {
    const bool arriving = line_.receiver == this && !line_.to_board.empty();
    return std::min(clock().time_of(std::min(state_.shifted_at, state_.idle_at)),
                    arriving ? line_.to_board.front().time : never);
}

void Usart::advance() {
    const Ticks now = ticks();
    if (state_.shifted_at <= now) {
        deliver(state_.shifting);
        const bool more = (reg(uart::sr) & uart::txe) == 0;
        state_.shifting = state_.waiting;
        state_.shifted_at = more ? state_.shifted_at + byte_ticks() : no_tick;
        reg(uart::sr) |= more ? uart::txe : uart::tc;
    }
    for (; line_.receiver == this && !line_.to_board.empty() &&
           line_.to_board.front().time <= chip_.now();
         line_.to_board.pop_front()) {
        arrive(line_.to_board.front().byte);
    }
    if (state_.idle_at > now) return;
    state_.idle_at = no_tick;
    reg(uart::sr) |= uart::idle;
}

void Usart::deliver(char byte) {
    using Use = SerialLine::Use;
    const std::optional<std::string> unwired = pin_trouble(true);
    const std::optional<std::string> garbled = line_trouble(true);
    if (!unwired && !garbled) {
        line_.from_board += byte;
    } else if (unwired || line_.use == Use::fixed) {
        chip_.note_state(unwired ? *unwired : *garbled);
    } else {
        const bool seven_bits = (reg(uart::cr1) & (uart::pce | uart::nine_bits)) == uart::pce;
        const auto text = text_.feed(seven_bits ? static_cast<char>(byte & 0x7F) : byte);
        if (text && line_.use == Use::wires && parse_slcan(*text))
            return chip_.note_state(*garbled);
        if (text) chip_.print(*text);
    }
}

void Usart::arrive(char byte) {
    if (!enabled(uart::re) || clock().hz() == 0) return;
    std::optional<std::string> trouble = pin_trouble(false);
    if (!trouble && line_.use != SerialLine::Use::console) trouble = line_trouble(false);
    if (trouble) return chip_.note_state(*trouble);
    state_.idle_at = ticks() + byte_ticks() * 5 / 4;
    if ((reg(uart::sr) & uart::rxne) == 0) {
        reg(uart::dr) = static_cast<std::uint8_t>(byte);
        reg(uart::sr) |= uart::rxne;
        return;
    }
    reg(uart::sr) |= uart::ore;
    chip_.note_state(fmt::format("{} overran: a byte came before the last was read", name_));
}

std::optional<std::string> Usart::pin_trouble(bool output) const {
    const Pin used = pin(output ? uart::tx : uart::rx);
    if (output ? pins_.is_alternate_output(used) : pins_.is_digital_input(used))
        return std::nullopt;
    return fmt::format("{} needs {} as {}", name_, used.name(),
                       output ? "an alternate-function output" : "an input");
}

/// Why a byte would not get through between the USART and the far end of the board's own port.
std::optional<std::string> Usart::line_trouble(bool output) const {
    const Pin used = pin(output ? uart::tx : uart::rx);
    if (used != (output ? line_.transmit : line_.receive)) {
        return fmt::format("{} uses {}, but this board's serial port is {} on {} and {}", name_,
                           used.name(), line_.usart, line_.transmit.name(), line_.receive.name());
    }
    if (std::abs(baud() / line_.baud - 1) > baud_tolerance)
        return fmt::format("{} runs at {:.0f} baud, and the far end at {}", name_, baud(),
                           line_.baud);
    if ((reg(uart::cr1) & (uart::pce | uart::nine_bits)) == 0) return std::nullopt;
    return name_ + " is not set to 8 bits without parity";
}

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

}  // namespace liftbench::emulator
