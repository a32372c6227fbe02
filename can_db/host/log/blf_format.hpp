// Vector's binary logging format has no public specification. This is its layout as Wireshark and
// python-can read it: a file header, and then containers, which together hold a stream of objects.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace liftbench::blf {

inline constexpr std::string_view file_mark = "LOGG";
inline constexpr std::string_view object_mark = "LOBJ";
inline constexpr std::uint32_t file_header_bytes = 144;

/// Every object begins with its mark, the size and version of its header, its size and its type.
inline constexpr std::uint16_t object_start_bytes = 16;

/// A container's header, or the shortest one of any other object.
inline constexpr std::uint16_t object_header_bytes = 32;

enum Type : std::uint32_t {  // NOLINT(performance-enum-size): as wide as in the file
    can_message = 1,
    can_error = 2,
    container = 10,
    can_error_ext = 73,
    can_message_2 = 86,
    fd_message = 100,
    fd_message_64 = 101,
    fd_error_64 = 104,
};

inline constexpr std::uint16_t stored = 0;
inline constexpr std::uint16_t deflated = 2;

inline constexpr std::uint32_t in_ten_microseconds = 1;
inline constexpr std::uint32_t in_nanoseconds = 2;

inline constexpr std::uint32_t extended_id = 1U << 31;
inline constexpr std::uint8_t sent_flag = 0x01;
inline constexpr std::uint8_t remote_flag = 0x80;

// The FD flags of `fd_message`. In `fd_message_64` they stand 12 bits higher.
inline constexpr std::uint8_t fd_flag = 1;
inline constexpr std::uint8_t brs_flag = 2;
inline constexpr std::uint8_t esi_flag = 4;

}  // namespace liftbench::blf
