#pragma once

// The C ABI's frames, to and from ours.

#include <bit>
#include <cstring>
#include <optional>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/firmware/abi.h>

namespace liftbench::firmware {

// `to_abi` and `from_abi` set every member. Otherwise GCC zeroes three bytes in two stores and
// reads them back in one load, which stalls the processor at every frame.
inline LiftbenchFrame to_abi(const Frame& frame) {
    LiftbenchFrame result;
    result.id = frame.id.raw();
    result.length = frame.length;
    result.flags = 0;
    result.reserved = 0;
    std::memcpy(result.data, frame.data.data(), sizeof result.data);
    return result;
}

inline Frame from_abi(const LiftbenchFrame& frame) {
    return {FrameId::from_raw(frame.id), frame.length, std::bit_cast<Payload>(frame.data)};
}

/// The frame as a CAN controller would send it, without whatever lay beyond its length.
inline std::optional<Frame> as_sent(const Frame& frame) {
    static_assert(std::endian::native == std::endian::little);
    const bool id_fits = frame.id.is_extended() || FrameId::standard(frame.id.number()).valid();
    if (!frame.id.valid() || !id_fits || frame.length > frame.data.size()) return std::nullopt;
    if (frame.id.is_remote() || frame.length == 0) return Frame{frame.id, frame.length};
    const std::uint64_t kept = UINT64_MAX >> 8 * (frame.data.size() - frame.length);
    return Frame{frame.id, frame.length,
                 std::bit_cast<Payload>(std::bit_cast<std::uint64_t>(frame.data) & kept)};
}

}  // namespace liftbench::firmware
