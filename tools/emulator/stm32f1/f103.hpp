#pragma once

#include <memory>

#include "emulator/microcontroller.hpp"

namespace liftbench::emulator::stm32f1 {

/// The STM32F103 that has so much flash, on a NUCLEO or a Blue Pill. It has had no reset yet.
std::unique_ptr<Microcontroller> make_f103(Chip& chip, std::span<std::uint8_t> flash,
                                           const BoardSettings& settings);

}  // namespace liftbench::emulator::stm32f1
