#pragma once

#include <cstdint>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench {

/// The exact number of bit times that a CAN FD frame holds the bus, stuff bits and intermission
/// included. Without BRS all are nominal.
struct FdBits {
    int nominal = 0;
    int data = 0;

    /// `data_bitrate` counts only if it is the faster.
    Duration time(std::uint32_t bitrate, std::uint32_t data_bitrate) const;
};

/// The count of stuff bits with its parity, the CRC, and their fixed stuff bits.
constexpr int fd_crc_field_bits(int length) { return length > 16 ? 4 + 21 + 7 : 4 + 17 + 6; }

/// A length that CAN FD does not have is padded with zeros to the next.
FdBits fd_bits(const BusFrame& frame);

struct BitRates {
    std::uint32_t nominal = 0;
    std::uint32_t data = 0;  ///< 0 on a bus without CAN FD

    bool operator==(const BitRates&) const = default;
};

/// Exactly how long a classic or FD frame holds the bus, intermission included.
Duration frame_time(const BusFrame& frame, BitRates rates);

}  // namespace liftbench
