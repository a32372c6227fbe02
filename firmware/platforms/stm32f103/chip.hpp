#pragma once

// What the shared part of the platform must know of the STM32F103.

#include "registers.hpp"
#include "system.hpp"

extern "C" {
void can_tx_handler();
void can_rx0_handler();
void usart_handler();
}

namespace liftbench::stm32::chip {

inline constexpr board::Family family = board::Family::stm32f103;
inline constexpr std::uint32_t internal_oscillator_hz = 8'000'000;

inline constexpr std::size_t interrupt_count = 43;
inline constexpr Interrupt can_tx{19, can_tx_handler}, can_rx0{20, can_rx0_handler};
inline constexpr Interrupt usart1_events{37, usart_handler}, usart2_events{38, usart_handler};
inline constexpr std::array interrupts{can_tx, can_rx0, usart1_events, usart2_events};

/// The ABI needs an aligned stack in handlers, which this revision of the core lacks at reset.
inline void prepare_core() { scb().ccr.set(Scb::stkalign); }

/// Whether the program can go on after an NMI.
inline bool clears_nmi() { return false; }

/// 72 MHz from the board's 8 MHz or, if that is missing, 64 MHz from the internal oscillator.
Clocks start_clocks(board::Model model);

/// On the NUCLEO that is USART2 (PA2 and PA3), which its ST-LINK passes on. On the Blue Pill it is
/// USART1 (PA9 and PA10).
inline Usart& serial_port(board::Model model) {
    return model == board::Model::blue_pill ? usart1() : usart2();
}

inline void open_serial_port(const Clocks& clocks, const board::Identity& identity) {
    const bool nucleo = identity.model != board::Model::blue_pill;
    rcc().apb2enr.set(Rcc::iopaen);
    if (nucleo) {
        rcc().apb1enr.set(Rcc::usart2en);
    } else {
        rcc().apb2enr.set(Rcc::usart1en);
    }
    const unsigned transmit_pin = nucleo ? 2 : 9;
    gpio(0).configure(transmit_pin, Gpio::alternate_output);
    gpio(0).configure(transmit_pin + 1, Gpio::pulled_input);
    Usart& usart = serial_port(identity.model);
    const std::uint32_t clock_hz = nucleo ? clocks.apb1_hz : clocks.core_hz;
    usart.brr.write((clock_hz + identity.baud / 2) / identity.baud);
    usart.cr1.write(Usart::ue | Usart::te | Usart::re | Usart::rxneie);
    (nucleo ? usart2_events : usart1_events).enable();
}

}  // namespace liftbench::stm32::chip
