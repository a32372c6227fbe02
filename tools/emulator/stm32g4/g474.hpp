#pragma once

#include <memory>

#include "emulator/microcontroller.hpp"

namespace liftbench::emulator::stm32g4 {

/// An STM32G474 with its option bytes as delivered. It has had no reset yet.
std::unique_ptr<Microcontroller> make_g474(Chip& chip, std::span<std::uint8_t> flash,
                                           const BoardSettings& settings);

}  // namespace liftbench::emulator::stm32g4
