#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <liftbench/can_db/core/crc32.hpp>
#include <liftbench/can_db/support/error.hpp>
#include <liftbench/firmware/board/identity.hpp>
#include <liftbench/firmware/board/memory_map.hpp>

namespace liftbench::bench {

/// A program for an STM32F103: an application for our bootloader, or one that starts by itself.
struct Image {
    std::uint32_t address = 0;
    std::vector<std::uint8_t> bytes;

    bool is_application() const { return address == board::application_start; }
    /// Whether the image is built on our platform, and so reports its CRC and answers UDS.
    bool is_marked() const;
    std::uint32_t crc() const { return crc32(bytes); }
};

std::size_t flash_size(board::Model model);

/// Reads ELF, Intel HEX or plain binary, whichever the contents are. Throws UserError if the image
/// is for another chip, too large, or cut short.
Image parse_image(const std::string& contents, board::Model model, const Location& where);
Image load_image(const std::filesystem::path& file, board::Model model);

}  // namespace liftbench::bench
