#pragma once

#include <cstdint>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench {

inline constexpr int intermission_bits = 3;

/// The exact number of bit times that `frame` holds the bus, stuff bits and intermission included.
int frame_bits(const Frame& frame);

/// The most that `frame_bits` can be for a data frame of this format and length.
constexpr int worst_case_bits(bool extended, int length) {
    return (extended ? 80 : 55) + 10 * length;
}

/// How long `bits` take at `bitrate` bit/s, rounded up.
constexpr Duration bit_times(std::int64_t bits, std::uint32_t bitrate) {
    return Duration{(bits * 1'000'000'000 + bitrate - 1) / bitrate};
}

}  // namespace liftbench
