#pragma once

// Where the STM32G474 has its peripherals, and how they are joined.

#include <string_view>
#include <vector>

#include "emulator/peripherals/timer.hpp"
#include "emulator/stm32g4/clock_tree.hpp"

namespace liftbench::emulator::stm32g4 {

struct BlockDescription {
    std::string_view name;
    std::uint32_t base = 0;
    Gate gate;
    std::vector<unsigned> irqs;  ///< for each of the model's interrupt lines
    std::vector<unsigned> dma;   ///< for each of the model's DMA requests, its ID in DMAMUX, or 0
    std::uint32_t size = 0x400;
};

/// Every block of the chip, also those that have no model.
const std::vector<BlockDescription>& g474_blocks();

std::span<const char* const> g474_irq_names();
TimerDescription g474_timer(unsigned number);
/// The line that an ADC's EXTSEL or JEXTSEL chooses.
TriggerLine g474_adc_trigger(unsigned number, bool injected, std::uint32_t choice);

/// A pin that can serve one of a model's functions.
struct PinChoice {
    unsigned function = 0;  ///< in the order that the model states
    Pin pin;
    std::optional<std::uint32_t> alternate;  ///< nothing for an analogue function
};
std::vector<PinChoice> g474_pins(std::string_view block);

}  // namespace liftbench::emulator::stm32g4
