#pragma once

#include <cstdint>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/host/bus_frame.hpp>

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

}  // namespace liftbench
