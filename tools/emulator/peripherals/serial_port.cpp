#include "emulator/peripherals/serial_port.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator {

SerialPort::SerialPort(Chip& chip, std::span<const Register> registers, std::string name,
                       Pins& pins, SerialLine& line)
    : Peripheral{chip, registers}, name_{std::move(name)}, pins_{pins}, line_{line} {}

void SerialPort::reset() {
    reset_registers();
    shifted_at_ = idle_at_ = no_tick;
    text_ = {};
    rewired();
}

// An idle transmitter holds its pin high. The bits of a byte do not show there.
void SerialPort::rewired() {
    format_ = format();
    const Pin driven = format_.sends ? pin_for(true) : Pin{};
    if (driven != driven_) pins_.put(std::exchange(driven_, driven), *this, std::nullopt);
    pins_.put(driven, *this, PinOutput{true});
    choose_receiver();
}

void SerialPort::choose_receiver() {
    const bool is_console = line_.use == SerialLine::Use::console;
    const bool is_usual = name_ == line_.usart;
    if (format_.listens ? pin_for(false) == line_.receive ||
                              (!line_.receiver_listens && (is_console || is_usual))
                        : line_.receiver == nullptr && is_usual) {
        if (line_.receiver != nullptr) line_.receiver->changed();
        line_.receiver = this;
    }
    if (line_.receiver != this) return;
    line_.receiver_listens = format_.listens;
    // The far end of a console sends ten bits a byte, and waits where the firmware takes more.
    if (is_console && format_.listens && baud() >= 1)
        line_.baud =
            std::max(1U, static_cast<std::uint32_t>(Ticks{clock().hz()} * 10 / byte_ticks()));
}

Ticks SerialPort::byte_ticks() const { return std::llround(format_.bits * format_.bit_ticks); }

void SerialPort::shift_out(char byte) {
    shifting_ = byte;
    shifted_at_ = ticks() + byte_ticks();
}

Time SerialPort::next_event() const {
    const bool arriving = line_.receiver == this && !line_.to_board.empty();
    return std::min(clock().time_of(std::min(shifted_at_, idle_at_)),
                    arriving ? line_.to_board.front().time : never);
}

void SerialPort::advance() {
    const Ticks now = ticks();
    if (shifted_at_ <= now) {
        deliver(shifting_);
        const std::optional<char> next = take_waiting();
        shifting_ = next.value_or(0);
        shifted_at_ = next ? shifted_at_ + byte_ticks() : no_tick;
    }
    for (; line_.receiver == this && !line_.to_board.empty() &&
           line_.to_board.front().time <= chip_.now();
         line_.to_board.pop_front()) {
        arrive(line_.to_board.front().byte);
    }
    if (idle_at_ > now) return;
    idle_at_ = no_tick;
    fall_idle();
}

void SerialPort::deliver(char byte) {
    using Use = SerialLine::Use;
    const std::optional<std::string> unwired = pin_trouble(true);
    const std::optional<std::string> garbled = line_trouble(true);
    if (!unwired && !garbled) {
        line_.from_board += byte;
    } else if (unwired || line_.use == Use::fixed) {
        chip_.note_state(unwired ? *unwired : *garbled);
    } else {
        const auto text = text_.feed(format_.seven_bits ? static_cast<char>(byte & 0x7F) : byte);
        if (text && line_.use == Use::wires && parse_slcan(*text))
            return chip_.note_state(*garbled);
        if (text) chip_.print(*text);
    }
}

void SerialPort::arrive(char byte) {
    if (!format_.listens || clock().hz() == 0) return;
    std::optional<std::string> trouble = pin_trouble(false);
    if (!trouble && line_.use != SerialLine::Use::console) trouble = line_trouble(false);
    if (trouble) return chip_.note_state(*trouble);
    idle_at_ = ticks() + byte_ticks() * 5 / 4;
    if (!keep_arrived(byte))
        chip_.note_state(fmt::format("{} overran: a byte came before the last was read", name_));
}

std::optional<std::string> SerialPort::pin_trouble(bool output) const {
    const Pin used = pin_for(output);
    if (output ? pins_.is_alternate_output(used) : pins_.is_digital_input(used))
        return std::nullopt;
    if (!used.exists())
        return fmt::format("{} has no pin to {} on; give it one as an alternate function", name_,
                           output ? "send" : "receive");
    return fmt::format("{} needs {} as {}", name_, used.name(),
                       output ? "an alternate-function output" : "an input");
}

/// Why a byte would not get through between the USART and the far end of the board's own port.
std::optional<std::string> SerialPort::line_trouble(bool output) const {
    constexpr double baud_tolerance = 0.03;
    const Pin used = pin_for(output);
    if (used != (output ? line_.transmit : line_.receive)) {
        return fmt::format("{} uses {}, but this board's serial port is {} on {} and {}", name_,
                           used.name(), line_.usart, line_.transmit.name(), line_.receive.name());
    }
    if (std::abs(baud() / line_.baud - 1) > baud_tolerance)
        return fmt::format("{} runs at {:.0f} baud, and the far end at {}", name_, baud(),
                           line_.baud);
    if (format_.is_plain) return std::nullopt;
    return name_ + " is not set to 8 bits without parity";
}

}  // namespace liftbench::emulator
