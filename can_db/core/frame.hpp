#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>

namespace liftbench {

/// A CAN identifier with its format and remote flags, in the bit layout of SocketCAN's `can_id`.
/// Standard 0x100, extended 0x100 and their remote requests are four different IDs.
class FrameId {
public:
    /// The ID of no frame. It stands for a message whose indices are out of range.
    constexpr FrameId() = default;

    static constexpr FrameId standard(std::uint32_t number) {
        return number <= standard_mask ? FrameId{number} : FrameId{};
    }
    static constexpr FrameId extended(std::uint32_t number) {
        return number <= extended_mask ? FrameId{number | extended_flag} : FrameId{};
    }
    static constexpr FrameId from_raw(std::uint32_t raw) { return FrameId{raw}; }

    constexpr FrameId as_remote() const { return FrameId{raw_ | remote_flag}; }
    constexpr FrameId as_data() const { return FrameId{raw_ & ~remote_flag}; }
    constexpr bool valid() const { return (raw_ & invalid_flag) == 0; }
    constexpr bool is_extended() const { return (raw_ & extended_flag) != 0; }
    constexpr bool is_remote() const { return (raw_ & remote_flag) != 0; }
    constexpr std::uint32_t number() const { return raw_ & extended_mask; }
    constexpr std::uint32_t raw() const { return raw_; }

    /// The arbitration field as it goes on the wire: of two frames, the lower key wins the bus.
    constexpr std::uint32_t arbitration_key() const {
        const std::uint32_t rtr = is_remote() ? 1 : 0;
        if (!is_extended()) return number() << 21 | rtr << 20;
        const std::uint32_t srr_and_ide = 0b11;
        return (number() >> 18) << 21 | srr_and_ide << 19 | (number() & 0x3FFFF) << 1 | rtr;
    }

    constexpr bool operator==(const FrameId&) const = default;

private:
    static constexpr std::uint32_t extended_flag = 1U << 31;
    static constexpr std::uint32_t remote_flag = 1U << 30;
    static constexpr std::uint32_t invalid_flag = 1U << 29;
    static constexpr std::uint32_t standard_mask = 0x7FF;
    static constexpr std::uint32_t extended_mask = 0x1FFFFFFF;

    explicit constexpr FrameId(std::uint32_t raw) : raw_{raw} {}

    std::uint32_t raw_ = invalid_flag;
};

using Payload = std::array<std::uint8_t, 8>;

/// A classic CAN frame, or a wire value. Bytes past `length` are zero.
struct Frame {
    FrameId id;
    std::uint8_t length = 0;
    alignas(4) Payload data{};  // aligned, so that it is copied in one piece

    constexpr bool operator==(const Frame& other) const {
        return id == other.id && length == other.length &&
               std::bit_cast<std::uint64_t>(data) == std::bit_cast<std::uint64_t>(other.data);
    }
};

/// Why a frame is sent. A periodic one supersedes its predecessor, if that is still waiting.
enum class Trigger : std::uint8_t { event, period };

}  // namespace liftbench
