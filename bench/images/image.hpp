#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/images/boards.hpp>
#include <liftbench/can_db/core/crc32.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// A program for a board: an application for our bootloader or another, or one that starts by
/// itself.
struct Image {
    std::uint32_t address = 0;
    std::vector<std::uint8_t> bytes;
    board::Family family = board::Family::stm32f103;

    const board::MemoryMap& map() const { return board::map_of(family); }
    bool is_application() const { return address == map().application_start; }
    /// Whether the image is built on our platform, and so reports its CRC and answers UDS.
    bool is_marked() const;
    std::uint32_t crc() const { return crc32(bytes); }
};

/// The last 32 KB of an STM32G474's RAM appear at this address too.
inline constexpr std::uint32_t ccm_address = 0x10000000, ccm_size = 32 * 1024;

/// What an image must fit.
struct ChipMemory {
    /// The memories of the chip that a board comes with.
    static ChipMemory of(board::Model model) {
        return {family_of(model), facts_of(model).flash_size, facts_of(model).ram_size};
    }

    board::Family family = board::Family::stm32f103;
    std::size_t flash = 0;
    std::uint32_t ram = 0;
    std::optional<std::uint32_t> binary_address;  ///< where a plain binary is linked, if known
};

/// Reads ELF, Intel HEX, S-records or plain binary, whichever the contents are. The image may begin
/// anywhere in the flash, with its vector table. Throws UserError if it is for another chip, too
/// large, or cut short.
Image parse_image(const std::string& contents, const ChipMemory& memory, const Location& where);
Image load_image(const std::filesystem::path& file, const ChipMemory& memory);

}  // namespace liftbench::bench
