#include "emulator/stm32g4/usart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace liftbench::emulator::stm32g4 {
namespace {

namespace uart {
constexpr std::uint32_t cr1 = 0x00, cr2 = 0x04, cr3 = 0x08, brr = 0x0C, rtor = 0x14, rqr = 0x18;
constexpr std::uint32_t isr = 0x1C, icr = 0x20, rdr = 0x24, tdr = 0x28, presc = 0x2C;
constexpr std::array<Register, 12> registers{{{cr1, ~0U},
                                              {cr2, 0xFFFFFF79},
                                              {cr3, 0xFFFEFFFF},
                                              {brr, 0xFFFF},
                                              {0x10, 0xFFFF},
                                              {rtor, ~0U},
                                              {rqr},
                                              {isr, 0, 0x40},
                                              {icr},
                                              {rdr},
                                              {tdr, 0x1FF},
                                              {presc, 0xF}}};
constexpr std::array<Register, 6> of_low_power{
    {{cr1, 0xF3FF7FFF}, {cr2, 0xFF0FB010}, {cr3, 0xFEF0F7C9}, {brr, 0xFFFFF}, {0x10}, {rtor}}};

constexpr unsigned ue = 0, uesm = 1, re = 2, te = 3, pce = 10, m0 = 12, mme = 13, cmie = 14;
constexpr unsigned over8 = 15, rtoie = 26, m1 = 28, fifoen = 29, txfeie = 30, rxffie = 31;
constexpr unsigned two_stop_bits = 13, swap = 15, rtoen = 23;
constexpr unsigned eie = 0, dmar = 6, dmat = 7, ovrdis = 12, wufie = 22, txftie = 23, rxftie = 28;
constexpr unsigned rxfrq = 3, txfrq = 4;
constexpr std::uint32_t breaks_or_mutes = 0x7, inverts_or_reverses = 0xF0000;
constexpr std::uint32_t slave_lin_or_auto_baud = 0x104001, irda_half_duplex_or_smartcard = 0x2A;

// Flags of ISR. Those from IDLE to TXE have their interrupt's enable bit in the same place of CR1.
constexpr unsigned ore = 3, idle = 4, rxne = 5, tc = 6, txe = 7, rtof = 11, cmf = 17, wuf = 20;
constexpr unsigned teack = 21, reack = 22, txfe = 23, rxff = 24, rxft = 26, txft = 27;

constexpr std::size_t fifo_size = 8;
constexpr std::array<std::size_t, 8> thresholds{1, 2, 4, 6, 7, 8, 8, 8};
constexpr std::array<unsigned, 12> prescalers{1, 2, 4, 6, 8, 10, 12, 16, 32, 64, 128, 256};
}  // namespace uart

}  // namespace

Usart::Usart(Chip& chip, const std::string& name, Pins& pins, SerialLine& line)
    : SerialPort{chip, uart::registers, name, pins, line}, is_low_power_{name.starts_with("LP")} {
    if (!is_low_power_) return;
    for (const Register& each : uart::of_low_power) add_register(each);
}

void Usart::reset() {
    SerialPort::reset();
    to_send_.clear();
    arrived_.clear();
    times_out_at_ = no_tick;
}

bool Usart::may_wake() const { return enabled(uart::uesm); }

bool Usart::enabled(unsigned direction) const {
    return has_bit(reg(uart::cr1), uart::ue) && has_bit(reg(uart::cr1), direction);
}

std::size_t Usart::capacity() const {
    return has_bit(reg(uart::cr1), uart::fifoen) ? uart::fifo_size : 1;
}

SerialPort::Format Usart::format() const {
    const std::uint32_t control = reg(uart::cr1);
    const std::uint32_t divider = reg(uart::brr);
    double bit_ticks = std::max(divider, 16U);
    if (is_low_power_) bit_ticks = std::max(divider, 0x300U) / 256.0;
    if (has_bit(control, uart::over8))
        bit_ticks = std::max((divider & ~0xFU) | (divider & 7) << 1, 16U) / 2.0;
    const unsigned length = has_bit(control, uart::m1) ? 7 : (has_bit(control, uart::m0) ? 9 : 8);
    const bool has_parity = has_bit(control, uart::pce);
    return {
        .sends = enabled(uart::te),
        .listens = enabled(uart::re),
        .bit_ticks = bit_ticks * uart::prescalers.at(std::min(reg(uart::presc), 11U)),
        .bits = length + (has_bit(reg(uart::cr2), uart::two_stop_bits) ? 3 : 2),
        .is_plain = length == 8 && !has_parity && (reg(uart::cr2) & uart::inverts_or_reverses) == 0,
        .seven_bits = length - (has_parity ? 1 : 0) < 8,
        .swaps_pins = has_bit(reg(uart::cr2), uart::swap)};
}

std::uint32_t Usart::status() const {
    const bool runs = clock().hz() != 0;
    const std::uint32_t flags = reg(uart::isr) | as_bit(!arrived_.empty(), uart::rxne) |
                                as_bit(to_send_.size() < capacity(), uart::txe) |
                                as_bit(runs && enabled(uart::te), uart::teack) |
                                as_bit(runs && enabled(uart::re), uart::reack);
    if (capacity() == 1) return flags;
    const auto threshold = [this](unsigned bit) {
        return uart::thresholds.at(reg(uart::cr3) >> bit & 7);
    };
    return flags | as_bit(to_send_.empty(), uart::txfe) |
           as_bit(arrived_.size() == uart::fifo_size, uart::rxff) |
           as_bit(arrived_.size() >= threshold(25), uart::rxft) |
           as_bit(uart::fifo_size - to_send_.size() >= threshold(29), uart::txft);
}

std::optional<std::uint32_t> Usart::peek(std::uint32_t offset) {
    if (offset == uart::rdr && !arrived_.empty())
        return static_cast<std::uint8_t>(arrived_.front());
    return offset == uart::isr ? status() : Peripheral::peek(offset);
}

void Usart::was_read(std::uint32_t offset) {
    if (offset != uart::rdr || arrived_.empty()) return;
    reg(uart::rdr) = static_cast<std::uint8_t>(arrived_.front());
    arrived_.pop_front();
    changed();
}

Time Usart::reads_same_until(std::uint32_t offset) {
    return offset == uart::rdr && !arrived_.empty() ? at_once : never;
}

Time Usart::ignores_until(std::uint32_t offset, std::uint32_t value) {
    if (offset == uart::icr) return (reg(uart::isr) & value) == 0 ? never : at_once;
    return offset < uart::rqr ? never_if_held(offset, value) : at_once;
}

bool Usart::write(std::uint32_t offset, std::uint32_t value) {
    if (!has_register(offset)) return false;
    if (offset == uart::icr) {
        reg(uart::isr) &= ~value;
    } else if (offset == uart::tdr) {
        transmit(static_cast<char>(value));
    } else if (offset == uart::rqr) {
        if (has_bit(value, uart::rxfrq)) arrived_.clear();
        if (has_bit(value, uart::txfrq)) to_send_.clear();
        return (value & uart::breaks_or_mutes) == 0;
    } else {
        configure(offset, value);
    }
    return !has_bit(reg(uart::cr1), uart::mme) &&
           (reg(uart::cr2) & uart::slave_lin_or_auto_baud) == 0 &&
           (reg(uart::cr3) & uart::irda_half_duplex_or_smartcard) == 0;
}

// Clearing UE resets the flags, and drops what waits.
void Usart::configure(std::uint32_t offset, std::uint32_t value) {
    constexpr std::uint32_t interrupt_enables = 0xCC0041F0;
    const std::uint32_t before = reg(offset);
    keep(offset, value);
    const std::uint32_t changes = before ^ reg(offset);
    if (offset == uart::brr && changes != 0 && enabled(uart::ue))
        chip_.note(name() + "_BRR may be written only while UE is clear");
    if (!enabled(uart::ue)) {
        reg(uart::isr) = 1U << uart::tc;
        to_send_.clear();
        arrived_.clear();
    }
    if (offset != uart::cr3 && (changes & ~(offset == uart::cr1 ? interrupt_enables : 0)) != 0)
        rewired();
    if (offset == uart::cr1 && enabled(uart::ue) && clock().hz() == 0)
        chip_.note(name() + " has no kernel clock; check its field of RCC_CCIPR");
}

void Usart::transmit(char byte) {
    if (!enabled(uart::te))
        return chip_.note(fmt::format("{} sends nothing without UE and TE", name()));
    reg(uart::isr) &= ~(1U << uart::tc);
    if (!shifting()) return shift_out(byte);
    if (to_send_.size() >= capacity()) {
        chip_.note(fmt::format("{}_TDR was written before TXE, so a byte is lost", name()));
        to_send_.pop_back();
    }
    to_send_.push_back(byte);
}

std::optional<char> Usart::take_waiting() {
    if (to_send_.empty()) {
        reg(uart::isr) |= 1U << uart::tc;
        return std::nullopt;
    }
    const char next = to_send_.front();
    to_send_.pop_front();
    return next;
}

// The receiver's time-out counts bits from the end of the last byte.
bool Usart::keep_arrived(char byte) {
    if (has_bit(reg(uart::cr2), uart::rtoen)) {
        times_out_at_ =
            ticks() + std::llround(format().bit_ticks * std::max(reg(uart::rtor) & 0xFFFFFF, 11U));
    }
    reg(uart::isr) |= as_bit(static_cast<std::uint8_t>(byte) == reg(uart::cr2) >> 24, uart::cmf) |
                      as_bit(may_wake(), uart::wuf);
    if (arrived_.size() < capacity()) {
        arrived_.push_back(byte);
        return true;
    }
    if (has_bit(reg(uart::cr3), uart::ovrdis)) {
        arrived_.back() = byte;
    } else {
        reg(uart::isr) |= 1U << uart::ore;
    }
    return false;
}

void Usart::fall_idle() { reg(uart::isr) |= 1U << uart::idle; }

Time Usart::next_event() const {
    return std::min(SerialPort::next_event(), clock().time_of(times_out_at_));
}

void Usart::advance() {
    SerialPort::advance();
    if (times_out_at_ > ticks()) return;
    times_out_at_ = no_tick;
    reg(uart::isr) |= 1U << uart::rtof;
}

std::uint32_t Usart::interrupts() const {
    const std::uint32_t flags = status();
    const auto raises = [&](unsigned flag, std::uint32_t offset, unsigned enable) {
        return has_bit(flags, flag) && has_bit(reg(offset), enable);
    };
    using namespace uart;
    return as_bit((flags & reg(cr1) & 0xF0) != 0 || raises(ore, cr1, rxne) ||
                      raises(ore, cr3, eie) || raises(cmf, cr1, cmie) || raises(rtof, cr1, rtoie) ||
                      raises(txfe, cr1, txfeie) || raises(rxff, cr1, rxffie) ||
                      raises(txft, cr3, txftie) || raises(rxft, cr3, rxftie) ||
                      raises(wuf, cr3, wufie),
                  0);
}

std::uint32_t Usart::dma_requests() const {
    return as_bit(has_bit(reg(uart::cr3), uart::dmar) && !arrived_.empty(), 0) |
           as_bit(has_bit(reg(uart::cr3), uart::dmat) && to_send_.size() < capacity() &&
                      enabled(uart::te),
                  1);
}

}  // namespace liftbench::emulator::stm32g4
