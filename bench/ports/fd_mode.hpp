#pragma once

// An interface's CAN FD settings. They go through iproute2, since libsocketcan has none of them.

#include <cstdint>
#include <string>

#include <liftbench/can_db/host/fd_bits.hpp>

namespace liftbench::bench {

struct FdMode {
    bool on = false;                 ///< the interface's MTU has room for CAN FD frames
    bool possible = false;           ///< it is an adapter whose driver has a data bit rate
    std::uint32_t data_bitrate = 0;  ///< 0 if it is not set
};

/// The interface must exist.
FdMode fd_mode_of(const std::string& interface);

/// Turns CAN FD on with these rates. The adapter must be down. `fd_mode_of` tells if it worked.
void set_fd_rates(const std::string& interface, BitRates rates);

/// Gives a virtual interface the MTU of CAN FD, unless it has it. Throws UserError.
void make_room_for_fd(const std::string& interface);

}  // namespace liftbench::bench
