#pragma once

// Where everything lies on an STM32F103 board. Boards in the field depend on it, so it never
// changes. The linker scripts repeat it.

#include <cstdint>
#include <span>

#include <liftbench/can_db/core/crc32.hpp>

namespace liftbench::board {

using Bytes = std::span<const std::uint8_t>;

inline constexpr std::uint32_t page_size = 1024;
inline constexpr std::uint32_t flash_start = 0x08000000;  ///< the bootloader
inline constexpr std::uint32_t application_start = 0x08002800;
inline constexpr std::uint32_t record_page = 0x0800F400;
inline constexpr std::uint32_t spare_config_page = 0x0800F800;
inline constexpr std::uint32_t config_page = 0x0800FC00;
inline constexpr std::uint32_t application_room = record_page - application_start;

inline constexpr std::uint32_t ram_start = 0x20000000;
inline constexpr std::uint32_t ram_size = 20 * 1024;

/// An application built on our platform has this in the reserved word 7 of its vector table, and
/// its length in word 8.
inline constexpr std::uint32_t application_mark = 0x5041424C;  // "LBAP"

/// What the bootloader knows of the application. `mark` is written last.
struct ValidityRecord {
    static constexpr std::uint32_t valid = 0x4B4F424C;  // "LBOK"

    std::uint32_t length = 0;
    std::uint32_t crc = 0;
    std::uint32_t mark = valid;

    /// Whether the record is valid for the application. `application` is all the flash set aside
    /// for it.
    constexpr bool vouches_for(Bytes application) const {
        return mark == valid && length > 0 && length <= application.size() &&
               crc32(application.first(length)) == crc;
    }
};

/// The bytes of a plain structure. Both the chip and the hosts are little-endian.
template <typename Plain>
Bytes bytes_of(const Plain& value) {
    return {reinterpret_cast<const std::uint8_t*>(&value), sizeof value};
}

}  // namespace liftbench::board
