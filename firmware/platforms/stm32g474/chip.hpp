#pragma once

// What the shared part of the platform must know of the STM32G474.

#include "registers.hpp"
#include "system.hpp"

extern "C" {
void fdcan1_handler();
void fdcan2_handler();
void fdcan3_handler();
void usart_handler();
}

namespace liftbench::stm32::chip {

inline constexpr board::Family family = board::Family::stm32g474;
inline constexpr std::uint32_t internal_oscillator_hz = 16'000'000;

inline constexpr std::size_t interrupt_count = 102;
/// Those of the three FDCANs come first.
inline constexpr std::array<Interrupt, 4> interrupts{
    {{21, fdcan1_handler}, {86, fdcan2_handler}, {88, fdcan3_handler}, {38, usart_handler}}};

/// Turns the FPU on, by CPACR.
inline void prepare_core() {
    at<Register>(0xE000ED88).set(0xFU << 20);
    asm volatile("dsb\n isb" ::: "memory");
}

/// Whether the program can go on after an NMI. A read of flash whose erase or write was cut short
/// raises one, and what it has read then fails its CRC.
inline bool clears_nmi() {
    if (!flash_interface().eccr.has(FlashInterface::eccd)) return false;
    flash_interface().eccr.write(FlashInterface::eccd);
    return true;
}

/// 160 MHz for the core and 80 MHz for the FDCANs, from the board's 24 MHz crystal or, if that is
/// missing, from the internal oscillator.
Clocks start_clocks(board::Model model);

/// USART2 on PA2 and PA3, which the ST-LINK passes on.
inline Usart& serial_port(board::Model /*model*/) { return usart2(); }

inline void open_serial_port(const Clocks& clocks, const board::Identity& identity) {
    constexpr std::uint32_t usart2_function = 7;
    Rcc::enable(rcc().ahb2enr, Rcc::gpioaen);
    Rcc::enable(rcc().apb1enr1, Rcc::usart2en);
    rcc().ccipr.clear(Rcc::usart2sel);
    gpio(0).connect(2, usart2_function);
    gpio(0).connect(3, usart2_function, Gpio::pull_up);
    usart2().cr1.write(0);  // the ROM loader may have left it on
    usart2().cr3.write(Usart::ovrdis);
    usart2().presc.write(Usart::presc_quarter);
    usart2().brr.write((clocks.apb1_hz / 4 + identity.baud / 2) / identity.baud);
    usart2().cr1.write(Usart::ue | Usart::te | Usart::re | Usart::rxneie);
    interrupts.back().enable();
}

}  // namespace liftbench::stm32::chip
