#pragma once

// The STM32G474's pins, as the I/O board uses them. Their numbers are those of io_protocol.hpp.

#include <algorithm>

#include <liftbench/firmware/board/io_protocol.hpp>

#include "registers.hpp"

namespace liftbench::stm32::chip {

inline void start_pins() {
    Rcc::enable(rcc().ahb2enr,
                Rcc::gpioaen | Rcc::gpioben | Rcc::gpiocen | Rcc::dac1en | Rcc::dac2en);
    Rcc::enable(rcc().apb1enr1, Rcc::tim2_to_4en);
    Rcc::enable(rcc().apb2enr, Rcc::tim1en);
}

/// The DAC whose first channel is on this pin, or null.
inline Dac* dac_of(unsigned pin) {
    const auto* const found = std::ranges::find(board::io::voltage_pins, pin);
    if (found == board::io::voltage_pins.end()) return nullptr;
    return &dac(static_cast<std::size_t>(found - board::io::voltage_pins.begin()));
}

/// For a wave, this gives the pin to its timer, and for a voltage to its DAC.
inline void set_pin(unsigned pin, board::io::Drive how) {
    using enum board::io::Drive;
    constexpr std::array<std::uint32_t, 4> timer_functions{6, 1, 2, 2};
    Gpio& port = gpio(pin / 16);
    if (Dac* const converter = how != voltage ? dac_of(pin) : nullptr) converter->cr.write(0);
    switch (how) {
    case released: return port.configure(pin % 16, Gpio::input);
    case pull_up: return port.configure(pin % 16, Gpio::input, Gpio::pull_up);
    case pull_down: return port.configure(pin % 16, Gpio::input, Gpio::pull_down);
    case voltage: return port.configure(pin % 16, Gpio::analogue);
    case wave: {
        const auto place =
            std::ranges::find(board::io::wave_pins, pin) - board::io::wave_pins.begin();
        return port.connect(pin % 16, timer_functions[static_cast<std::size_t>(place)]);
    }
    default:
        port.bsrr.write(bit(how == high ? pin % 16 : pin % 16 + 16));
        port.configure(pin % 16, Gpio::output);
    }
}

/// False if the pin has no DAC.
inline bool set_voltage(unsigned pin, std::uint32_t code) {
    Dac* const converter = dac_of(pin);
    if (converter == nullptr) return false;
    if (!converter->cr.has(Dac::en1)) converter->mcr.write(Dac::hfsel_above_80_mhz);
    converter->dhr12r1.write(code);
    converter->cr.write(Dac::en1);
    return true;
}

}  // namespace liftbench::stm32::chip
