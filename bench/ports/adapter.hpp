#pragma once

// The physical port: a CAN adapter under SocketCAN, or one that speaks SLCAN on a serial port.

#include <memory>
#include <string>

#include <liftbench/can_db/host/fd_bits.hpp>
#include <liftbench/can_db/host/frame_device.hpp>

namespace liftbench::bench {

inline constexpr std::string_view nobody_acknowledges =
    "nobody acknowledges: check power, wiring, termination and bit rate";

/// The interface's bit rate. It is 0 if it is not set, or was set without the kernel's knowledge,
/// as slcand does.
std::uint32_t bitrate_of(const std::string& interface);

/// Whether the port exists, and is neither vcan nor vxcan.
bool is_physical(const std::string& port);

/// Gives an adapter its bit rates and starts it, unless that is so already. A data bit rate turns
/// CAN FD on. The adapter is told to restart by itself after bus-off, if it can. Throws UserError.
void set_up_adapter(const std::string& interface, BitRates rates);

/// A socket for a Link. It carries CAN FD frames, or else counts them. Throws UserError, also
/// if the interface has no room for the CAN FD frames.
std::unique_ptr<FrameDevice> open_link_socket(const std::string& interface, bool fd = false);

/// Creates a vcan interface or starts an adapter that is down, and opens it. An adapter that is up
/// keeps its bit rates, and is refused if they differ from `rates`. Throws UserError.
std::unique_ptr<FrameDevice> open_board_port(const std::string& port, BitRates rates);

/// Brings an adapter back from bus-off. Says how, or why not.
std::string recover_adapter(const std::string& interface);

/// Frames that the adapter itself had no room for, since it was plugged in.
std::uint64_t adapter_overruns(const std::string& port);

/// Describes the adapter's bit rates, and what it does after bus-off.
std::string describe_adapter(const std::string& port, BitRates rates);

/// The adapter's trouble, such as "is error-passive". Nothing if it is error-active or does not
/// report its state.
std::optional<std::string> adapter_trouble(const std::string& port);

}  // namespace liftbench::bench
