#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include <liftbench/can_db/host/log/log_frame.hpp>

namespace liftbench {

/// What a captured packet holds.
struct PacketContent {
    bool is_frame = false;                         ///< if not, the packet is of another network
    std::optional<std::uint32_t> interface_index;  ///< the kernel's, in a capture of all interfaces
};

/// Reads all of a frame but its time and channel. `order` is that of the machine that wrote the
/// file. Throws Unreadable.
PacketContent read_packet(std::uint16_t link, std::string_view packet, std::endian order,
                          LogFrame& frame);

}  // namespace liftbench
