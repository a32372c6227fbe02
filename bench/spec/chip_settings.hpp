#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/images/boards.hpp>

namespace liftbench::bench {

/// What a bench file and a scenario say of an emulated chip. Where a number is 0, the chip is the
/// one that its board comes with.
struct ChipSettings {
    /// Addresses that are plain memory, or else read as a constant in each word.
    struct Range {
        std::uint32_t address = 0;
        std::uint32_t size = 0;
        std::optional<std::uint32_t> constant;
    };

    std::uint32_t flash_size = 0;
    std::uint32_t ram_size = 0;
    std::uint32_t pin_count = 0;
    std::uint32_t crystal_hz = 0;
    std::optional<std::uint32_t> image_address;  ///< of a plain binary
    std::vector<Pin> can_rx;  ///< for each of the node's buses, its transceiver's pin; or empty
    std::vector<Range> ranges;
    bool has_fixed_baud = false;  ///< the serial port must run at the node's `baud`
    bool runs_fault_handlers = false;
    bool runs_every_loop = false;
    std::vector<std::uint32_t> pinned_wires;  ///< the IDs of the node's wires that are in `connect`

    /// Whether the emulator can make such a chip of this family.
    bool is_sound(board::Family family) const {
        constexpr std::uint32_t kb = 1024;
        if (family == board::Family::stm32g474)
            return flash_size == 0 && ram_size == 0 && crystal_hz <= 48'000'000;
        return flash_size % (64 * kb) == 0 && flash_size <= 1024 * kb && ram_size % (4 * kb) == 0 &&
               ram_size <= 96 * kb && (flash_size == 0) == (ram_size == 0) &&
               crystal_hz <= 25'000'000;
    }

    /// The CAN controller of the bus at this place among the node's own.
    std::size_t controller_of(board::Family family, std::size_t place) const {
        return place < can_rx.size() ? can_controller_of(family, can_rx[place]).value_or(0) : place;
    }
};

/// What a command asks of an emulated chip, which changes nothing in its run.
struct ChipDebugging {
    std::optional<std::uint16_t> gdb_port;  ///< 0 for any that is free
    std::filesystem::path coverage_folder;
};

}  // namespace liftbench::bench
