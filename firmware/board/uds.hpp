#pragma once

// The part of UDS (ISO 14229-1) that boards speak. Its numbers are big-endian.

#include <array>
#include <cstdint>
#include <initializer_list>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/firmware/board/memory_map.hpp>

namespace liftbench::board::uds {

/// The bench's address. A board's is its node number.
inline constexpr std::uint32_t tester = 0xF1;

constexpr FrameId request_id(std::uint32_t node) {
    return FrameId::extended(0x18DA0000 | node << 8 | tester);
}
constexpr FrameId response_id(std::uint32_t node) {
    return FrameId::extended(0x18DA0000 | tester << 8 | node);
}

// Services. A positive response has `answered` added.
inline constexpr std::uint8_t session_control = 0x10;
inline constexpr std::uint8_t ecu_reset = 0x11;
inline constexpr std::uint8_t read_data = 0x22;
inline constexpr std::uint8_t routine_control = 0x31;
inline constexpr std::uint8_t request_download = 0x34;
inline constexpr std::uint8_t transfer_data = 0x36;
inline constexpr std::uint8_t transfer_exit = 0x37;
inline constexpr std::uint8_t tester_present = 0x3E;
inline constexpr std::uint8_t answered = 0x40;
inline constexpr std::uint8_t refused = 0x7F;

// Sub-functions. With `no_answer` added, success is silent.
inline constexpr std::uint8_t default_session = 0x01;
inline constexpr std::uint8_t programming_session = 0x02;
inline constexpr std::uint8_t hard_reset = 0x01;
inline constexpr std::uint8_t start_routine = 0x01;
inline constexpr std::uint8_t no_answer = 0x80;

inline constexpr std::uint32_t config_crc = 0xF1A0;
inline constexpr std::uint32_t application_crc = 0xF1A1;
inline constexpr std::uint32_t erase_routine = 0xFF00;
inline constexpr std::uint32_t check_routine = 0x0202;

/// The most bytes in one TransferData, which is the longest request.
inline constexpr std::size_t longest_block = 1024;
inline constexpr std::size_t longest_request = 2 + longest_block;

enum class Refusal : std::uint8_t {
    unknown_service = 0x11,
    unknown_sub_function = 0x12,
    wrong_length = 0x13,
    out_of_sequence = 0x24,
    out_of_range = 0x31,
    too_much_data = 0x71,
    programming_failed = 0x72,
    wrong_block = 0x73,
    answer_follows = 0x78,
    wrong_session = 0x7F,
};

constexpr std::uint32_t number_in(Bytes bytes) {
    std::uint32_t value = 0;
    for (const std::uint8_t byte : bytes) value = value << 8 | byte;
    return value;
}

/// A response, which always fits one frame, and what the board does once that has been sent.
struct Answer {
    enum class Then : std::uint8_t { nothing, reset, enter_bootloader };

    /// Takes the low byte of each value.
    constexpr Answer(std::initializer_list<std::uint32_t> values = {}) {
        for (const std::uint32_t value : values) data[size++] = static_cast<std::uint8_t>(value);
    }
    constexpr Answer(std::uint8_t service, Refusal why)
        : Answer{refused, service, static_cast<std::uint32_t>(why)} {}

    constexpr Bytes bytes() const { return {data.data(), size}; }

    std::array<std::uint8_t, 7> data{};
    std::size_t size = 0;
    Then then = Then::nothing;
};

/// The response to a session's start. It promises answers within 250 ms, since writing a page takes
/// up to 80 ms.
constexpr Answer session_began(std::uint8_t session) {
    return {session_control | answered, session, 0, 250, 500 >> 8, 500};
}

/// What an application answers, and the bootloader outside an update.
Answer answer(Bytes request, std::uint32_t crc_of_config, std::uint32_t crc_of_application);

}  // namespace liftbench::board::uds
