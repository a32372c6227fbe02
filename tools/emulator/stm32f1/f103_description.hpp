#pragma once

// Where the STM32F103 has its peripherals, and how they are joined.

#include <array>
#include <string_view>
#include <vector>

#include "emulator/peripherals/timer.hpp"
#include "emulator/stm32f1/adc.hpp"
#include "emulator/stm32f1/clock_tree.hpp"

namespace liftbench::emulator::stm32f1 {

/// The members of the family with up to 128 KB of flash, up to 512 KB, and more.
enum class Density : std::uint8_t { medium, high, extra };

struct BlockDescription {
    std::string_view name;
    std::uint32_t base = 0;
    Gate gate;
    std::vector<unsigned> irqs;  ///< for each of the model's interrupt lines
    /// For each of the model's DMA requests, its channel: 1 to 7 of DMA1, 8 to 12 of DMA2, or 0.
    std::vector<unsigned> dma;
    /// The model's pins, for each value of the field of AFIO_MAPR that begins at `remap_bit`.
    std::vector<std::string_view> pins;
    unsigned remap_bit = 0;
    Density least = Density::medium;
    std::uint32_t size = 0x400;
};

/// Every block of the family, also those that have no model.
const std::vector<BlockDescription>& f103_blocks();

std::span<const char* const> f103_irq_names(Density density);
TimerDescription f103_timer(unsigned number);
AdcDescription f103_adc(unsigned number);

}  // namespace liftbench::emulator::stm32f1
