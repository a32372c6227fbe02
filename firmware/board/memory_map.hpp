#pragma once

// Where everything lies on a board. Boards in the field depend on it, so it never changes. The
// linker scripts repeat it.

#include <cstdint>
#include <span>

#include <liftbench/can_db/core/crc32.hpp>
#include <liftbench/firmware/board/identity.hpp>

namespace liftbench::board {

using Bytes = std::span<const std::uint8_t>;

inline constexpr std::uint32_t flash_start = 0x08000000;  ///< the bootloader
inline constexpr std::uint32_t ram_start = 0x20000000;

/// The most bytes that a configuration has, whatever the size of its page.
inline constexpr std::uint32_t config_room = 1024;

struct MemoryMap {
    std::uint32_t page_size;
    std::uint32_t write_size;  ///< the bytes that the flash takes at once
    std::uint32_t application_start;
    std::uint32_t application_room;
    std::uint32_t record_page;
    std::uint32_t spare_config_page;
    std::uint32_t config_page;
};

inline constexpr MemoryMap f103_map{.page_size = 1024,
                                    .write_size = 2,
                                    .application_start = 0x08002800,
                                    .application_room = 51 * 1024,
                                    .record_page = 0x0800F400,
                                    .spare_config_page = 0x0800F800,
                                    .config_page = 0x0800FC00};

inline constexpr MemoryMap g474_map{.page_size = 2048,
                                    .write_size = 8,
                                    .application_start = 0x08005800,
                                    .application_room = 490 * 1024,
                                    .record_page = 0x08004000,
                                    .spare_config_page = 0x08004800,
                                    .config_page = 0x08005000};

constexpr const MemoryMap& map_of(Family family) {
    return family == Family::stm32g474 ? g474_map : f103_map;
}

/// A program built on our platform has this in the reserved word 7 of its vector table, its length
/// in word 8, and its `Family` in word 9.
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
