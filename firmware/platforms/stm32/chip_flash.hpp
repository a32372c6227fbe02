#pragma once

#include <liftbench/firmware/boot/updater.hpp>

#include "chip.hpp"

namespace liftbench::stm32 {

/// The chip's own flash. While it is written the core stalls, and interrupts too: up to 40 ms for
/// an erase, and 91 µs for a write.
class ChipFlash final : public board::Flash {
public:
    constexpr ChipFlash() : Flash{board::map_of(chip::family)} {}

    board::Bytes read(std::uint32_t address, std::uint32_t size) const override {
        return {&at<const std::uint8_t>(address), size};
    }
    bool erase(std::uint32_t page) override;
    bool program(std::uint32_t address, board::Bytes bytes) override;
};

}  // namespace liftbench::stm32
