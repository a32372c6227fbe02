#pragma once

// The boards that the bench knows, and their chips.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <liftbench/bench/images/pin_name.hpp>
#include <liftbench/can_db/core/enum_index.hpp>
#include <liftbench/firmware/board/memory_map.hpp>

namespace liftbench::bench {

/// The boards' names, in the order of `board::Model`.
inline constexpr std::array model_names{"nucleo-f103rb", "blue-pill", "nucleo-g474re"};

std::optional<board::Model> model_named(std::string_view name);

struct BoardFacts {
    std::uint32_t flash_size;
    std::uint32_t ram_size;
    std::uint32_t pin_count;
    std::uint32_t oscillator_hz;
    Pin serial_transmit;
    Pin serial_receive;
    bool has_probe;         ///< an ST-LINK, which can hold the chip in reset
    bool rom_hears_serial;  ///< the ROM's loader listens on the board's own serial port
};

const BoardFacts& facts_of(board::Model model);

/// `STM32F103`
std::string_view name_of(board::Family family);

/// The pins on which our images receive, for each CAN controller.
std::span<const Pin> usual_can_pins(board::Family family);

/// The CAN controller that can receive on this pin, counted from 0.
std::optional<std::size_t> can_controller_of(board::Family family, Pin receive);

/// Whether the chip has this pin in a package of so many.
bool has_pin(board::Family family, std::uint32_t pin_count, Pin pin);

/// Why an I/O board cannot give this pin to a node, as in "is its serial port". Empty if it can.
std::string_view why_reserved(board::Model model, Pin pin);

}  // namespace liftbench::bench
