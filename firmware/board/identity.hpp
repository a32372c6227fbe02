#pragma once

#include <cstdint>

namespace liftbench::board {

enum class Model : std::uint8_t { nucleo_f103rb, blue_pill, nucleo_g474re };
enum class Family : std::uint8_t { stm32f103, stm32g474 };

constexpr Family family_of(Model model) {
    return model == Model::nucleo_g474re ? Family::stm32g474 : Family::stm32f103;
}

enum class WirePath : std::uint8_t { serial, bus };

/// How to reach a board. This structure starts the configuration page in every version, as a
/// bootloader is never updated.
struct Identity {
    std::uint32_t bitrate = 250'000;
    std::uint32_t baud = 460'800;
    std::uint8_t number = 255;
    Model model = Model::nucleo_f103rb;
    WirePath wires = WirePath::serial;
    std::uint8_t reserved = 0;
};

}  // namespace liftbench::board
