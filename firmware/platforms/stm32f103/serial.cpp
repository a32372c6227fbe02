#include "serial.hpp"

#include "registers.hpp"
#include "ring.hpp"

namespace liftbench::stm32::serial {
namespace {

constexpr std::size_t input_size = 256;
constexpr std::size_t queue_size = 1024;

Usart* usart;
Ring<char, input_size> text_in;
Ring<char, queue_size> text_out;

}  // namespace

extern "C" void usart_handler() {
    const std::uint32_t status = usart->sr.read();
    // An overrun keeps the interrupt raised even without a byte, until DR is read.
    if ((status & (Usart::rxne | Usart::ore)) != 0) {
        const auto byte = static_cast<char>(usart->dr.read());
        if ((status & Usart::rxne) != 0) text_in.push(byte);
        if (byte == '\r' || byte == '\n' || text_in.room() < input_size / 2) wake();
    }
    if ((status & Usart::txe) == 0 || !usart->cr1.has(Usart::txeie)) return;
    if (const std::optional<char> next = text_out.pop()) {
        usart->dr.write(static_cast<std::uint8_t>(*next));
    } else {
        usart->cr1.clear(Usart::txeie);
    }
}

void start(const Clocks& clocks, const board::Identity& identity) {
    const bool nucleo = identity.model == board::Model::nucleo_f103rb;
    rcc().apb2enr.set(Rcc::iopaen);
    if (nucleo) {
        rcc().apb1enr.set(Rcc::usart2en);
    } else {
        rcc().apb2enr.set(Rcc::usart1en);
    }
    const unsigned transmit_pin = nucleo ? 2 : 9;
    gpio_a().configure(transmit_pin, Gpio::alternate_output);
    gpio_a().configure(transmit_pin + 1, Gpio::pulled_input);
    usart = nucleo ? &usart2() : &usart1();
    const std::uint32_t clock_hz = nucleo ? clocks.apb1_hz : clocks.core_hz;
    usart->brr.write((clock_hz + identity.baud / 2) / identity.baud);
    usart->cr1.write(Usart::ue | Usart::te | Usart::re | Usart::rxneie);
    enable_interrupt(nucleo ? Irq::usart2 : Irq::usart1);
}

bool write(std::string_view text) {
    if (text.size() > text_out.room()) return false;
    for (const char byte : text) text_out.push(byte);
    usart->cr1.set(Usart::txeie);
    return true;
}

void write_line(std::string_view text) {
    if (text.size() + queue_size / 2 >= text_out.room()) return;
    write(text);
    write("\n");
}

std::optional<char> read() { return text_in.pop(); }

}  // namespace liftbench::stm32::serial
