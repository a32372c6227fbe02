#pragma once

#include <cstdint>

namespace liftbench::board {

enum class Model : std::uint8_t { nucleo_f103rb, blue_pill };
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
