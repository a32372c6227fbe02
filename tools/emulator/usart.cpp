#include "usart.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator {
namespace {

// Flags of SR. Those from `idle` up have their interrupt's enable bit in the same place of CR1.
constexpr std::uint32_t ore = 0x08, idle = 0x10, rxne = 0x20, tc = 0x40, txe = 0x80;
constexpr std::uint32_t re = 0x04, te = 0x08, ue = 0x2000;
constexpr std::uint32_t parity_or_nine_bits = 0x1400;

constexpr int bits_in_a_byte = 10;
constexpr double baud_tolerance = 0.03;

}  // namespace

void SerialLine::send(std::string_view bytes, Time now) {
    for (const char byte : bytes) {
        const Time start = to_board.empty() ? now : std::max(now, to_board.back().time);
        to_board.push_back({start + Duration{1s} * bits_in_a_byte / baud, byte});
    }
}

std::optional<std::uint32_t> Usart::read(std::uint32_t offset) {
    switch (offset) {
    case 0x00: return state_.seen = state_.sr;
    case 0x04:
        state_.sr &= ~(rxne | (std::exchange(state_.seen, 0) & (ore | idle)));
        return static_cast<std::uint8_t>(state_.received);
    case 0x08: return state_.brr;
    case 0x0C: return state_.cr1;
    case 0x10: return state_.cr2;
    case 0x14: return state_.cr3;
    default: return std::nullopt;
    }
}

bool Usart::write(std::uint32_t offset, std::uint32_t value) {
    switch (offset) {
    case 0x00: state_.sr &= value | ~(rxne | tc); return true;
    case 0x04: transmit(static_cast<char>(value)); return true;
    case 0x08: state_.brr = value & 0xFFFF; return true;
    case 0x0C: state_.cr1 = value; return true;
    // Of CR2 and CR3, only the stop bits and the interrupt on errors are modelled.
    case 0x10: state_.cr2 = value; return (value & ~0x3000U) == 0;
    case 0x14: state_.cr3 = value; return (value & ~1U) == 0;
    default: return false;
    }
}

Duration Usart::byte_time() const {
    return Duration{1s} * bits_in_a_byte * std::max(state_.brr, 16U) / clock_hz();
}

void Usart::transmit(char byte) {
    if ((state_.cr1 & (ue | te)) != (ue | te))
        return chip_.note(fmt::format("USART{} sends nothing without UE and TE", number_));
    state_.sr &= ~tc;
    if (state_.shifted_at == never) {
        state_.shifting = byte;
        state_.shifted_at = chip_.now() + byte_time();
        return;
    }
    if ((state_.sr & txe) == 0)
        chip_.note(fmt::format("USART{}_DR was written before TXE, so a byte is lost", number_));
    state_.waiting = byte;
    state_.sr &= ~txe;
}

Time Usart::next_event() const {
    const bool arriving = connected() && !line_.to_board.empty();
    return std::min(
        {state_.shifted_at, state_.idle_at, arriving ? line_.to_board.front().time : never});
}

void Usart::advance() {
    const Time now = chip_.now();
    while (state_.shifted_at <= now) {
        if (understood(pins_.usart(number_).transmit, true)) line_.from_board += state_.shifting;
        const bool more = (state_.sr & txe) == 0;
        state_.shifting = state_.waiting;
        state_.shifted_at = more ? state_.shifted_at + byte_time() : never;
        state_.sr |= more ? txe : tc;
    }
    for (; connected() && !line_.to_board.empty() && line_.to_board.front().time <= now;
         line_.to_board.pop_front()) {
        arrive(line_.to_board.front().byte);
    }
    if (state_.idle_at > now) return;
    state_.idle_at = never;
    state_.sr |= idle;
}

void Usart::arrive(char byte) {
    if ((state_.cr1 & (ue | re)) != (ue | re) || !understood(pins_.usart(number_).receive, false))
        return;
    state_.idle_at = chip_.now() + byte_time() * 5 / 4;
    if ((state_.sr & rxne) == 0) {
        state_.received = byte;
        state_.sr |= rxne;
        return;
    }
    state_.sr |= ore;
    chip_.note_state(fmt::format("USART{} overran: a byte came before the last was read", number_));
}

/// Whether a byte gets through between the USART and the far end.
bool Usart::understood(Pin pin, bool output) {
    const auto lost = [this](const std::string& why) {
        chip_.note_state(fmt::format("USART{} {}", number_, why));
        return false;
    };
    const Pins::Pair usual = Pins{}.usart(line_.usart);
    if (pin != (output ? usual.transmit : usual.receive)) {
        return lost(fmt::format("uses {}, but this board's serial port is USART{} on {} and {}",
                                pin.name(), line_.usart, usual.transmit.name(),
                                usual.receive.name()));
    }
    if (output ? !pins_.is_alternate_output(pin) : !pins_.is_digital_input(pin)) {
        return lost(fmt::format("needs {} as {}", pin.name(),
                                output ? "an alternate-function output" : "an input"));
    }
    const double baud = static_cast<double>(clock_hz()) / std::max(state_.brr, 1U);
    if (std::abs(baud / line_.baud - 1) > baud_tolerance)
        return lost(fmt::format("runs at {:.0f} baud, and the far end at {}", baud, line_.baud));
    return (state_.cr1 & parity_or_nine_bits) == 0 || lost("is not set to 8 bits without parity");
}

bool Usart::interrupts() const {
    const std::uint32_t flags = state_.sr | ((state_.sr & ore) != 0 ? rxne : 0);
    return (flags & state_.cr1 & (idle | rxne | tc | txe)) != 0;
}

}  // namespace liftbench::emulator
