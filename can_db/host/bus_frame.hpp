#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <liftbench/can_db/core/frame.hpp>

namespace liftbench {

/// The lengths of CAN FD frames, by DLC.
inline constexpr std::array<std::uint8_t, 16> fd_lengths{0, 1,  2,  3,  4,  5,  6,  7,
                                                         8, 12, 16, 20, 24, 32, 48, 64};

/// The lowest DLC that has room for `length` bytes, or 16.
constexpr std::size_t fd_dlc(std::size_t length) {
    return static_cast<std::size_t>(std::ranges::lower_bound(fd_lengths, length) -
                                    fd_lengths.begin());
}

/// A classic or FD frame on one of the host's buses. Bytes past `length` are zero. Firmware, whose
/// RAM is short, uses the 8-byte `Frame`.
struct BusFrame {
    FrameId id;               ///< as SocketCAN's: an error frame has its classes and CAN_ERR_FLAG
    std::uint8_t length = 0;  ///< for a remote frame, the length that it asks for
    std::uint8_t bus = 0;     ///< the index of its bus among those of a bench
    bool fd = false;
    bool switches_bitrate = false;  ///< BRS
    bool error_passive = false;     ///< ESI
    alignas(4) std::array<std::uint8_t, 64> data{};

    static BusFrame from(const Frame& frame, std::uint8_t bus = 0) {
        BusFrame result{frame.id, frame.length, bus};
        std::ranges::copy(frame.data, result.data.begin());
        return result;
    }

    /// Takes the ID and bytes of `frame`. This frame must be classic already, so that its other
    /// bytes are zero.
    void assign_classic(const Frame& frame) {
        id = frame.id;
        length = frame.length;
        std::memcpy(data.data(), frame.data.data(), frame.data.size());
    }

    bool is_error() const { return !id.valid(); }
    bool is_data() const { return id.valid() && !id.is_remote(); }
    std::span<const std::uint8_t> bytes() const {
        return std::span{data}.first(id.is_remote() ? 0 : length);
    }

    /// The frame without its bytes past the eighth.
    Frame classic() const {
        Frame frame{id, std::min<std::uint8_t>(length, 8)};
        std::copy_n(data.begin(), frame.data.size(), frame.data.begin());
        return frame;
    }

    /// Whether this frame has exactly the classic frame's ID and bytes.
    bool equals(const Frame& frame) const {
        return id == frame.id && length == frame.length &&
               std::ranges::equal(frame.data, std::span{data}.first<8>());
    }
};

}  // namespace liftbench
