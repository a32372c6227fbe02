#pragma once

// The STM32F103's pins, as the I/O board uses them. Their numbers are those of io_protocol.hpp.

#include <liftbench/firmware/board/io_protocol.hpp>

#include "registers.hpp"

namespace liftbench::stm32::chip {

inline void start_pins() {
    rcc().apb2enr.set(Rcc::iopaen | Rcc::iopben | Rcc::iopcen | Rcc::tim1en);
    rcc().apb1enr.set(Rcc::tim2_to_4en);
}

/// For a wave, this gives the pin to its timer. `voltage` only lets it float.
inline void set_pin(unsigned pin, board::io::Drive how) {
    using enum board::io::Drive;
    std::uint32_t mode = Gpio::floating_input;
    if (how == pull_up || how == pull_down) mode = Gpio::pulled_input;
    if (how == low || how == high) mode = Gpio::slow_output;
    if (how == wave) mode = Gpio::alternate_output;
    // One bit is both an output's level and an input's pull, so an output must end before it flips.
    Gpio& port = gpio(pin / 16);
    if (mode != Gpio::slow_output)
        port.configure(pin % 16, Gpio::floating_input, port.odr.has(bit(pin % 16)));
    port.configure(pin % 16, mode, how == pull_up || how == high);
}

/// This chip has no DAC.
inline bool set_voltage(unsigned /*pin*/, std::uint32_t /*code*/) { return false; }

}  // namespace liftbench::stm32::chip
