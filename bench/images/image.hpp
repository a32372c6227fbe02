#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/can_db/core/crc32.hpp>
#include <liftbench/can_db/support/error.hpp>
#include <liftbench/firmware/board/identity.hpp>
#include <liftbench/firmware/board/memory_map.hpp>

namespace liftbench::bench {

/// A program for an STM32F103: an application for our bootloader or another, or one that starts by
/// itself.
struct Image {
    std::uint32_t address = 0;
    std::vector<std::uint8_t> bytes;

    bool is_application() const { return address == board::application_start; }
    /// Whether the image is built on our platform, and so reports its CRC and answers UDS.
    bool is_marked() const;
    std::uint32_t crc() const { return crc32(bytes); }
};

std::size_t flash_size(board::Model model);

/// What an image must fit.
struct ChipMemory {
    static constexpr std::uint32_t most_ram = 96 * 1024;

    /// The memories of the chip that a board comes with.
    static ChipMemory of(board::Model model) { return {flash_size(model), board::ram_size}; }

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
