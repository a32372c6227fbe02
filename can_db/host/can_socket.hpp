#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/host/descriptor.hpp>

namespace liftbench {

/// A raw SocketCAN socket that never blocks and never receives its own frames.
class CanSocket {
public:
    struct Received {
        Frame frame;  ///< for an error frame: its class as the ID's number, and its details
        bool error_frame = false;
        std::optional<std::chrono::system_clock::time_point>
            stamp;  ///< the kernel's, if it gave one
    };

    enum class WriteResult : std::uint8_t { written, queue_full, link_down };

    /// Whether this kernel has raw CAN sockets.
    static bool supported();

    /// Throws UserError if the interface is missing, down or not CAN.
    explicit CanSocket(const std::string& interface);

    /// Takes over any datagram socket that carries `struct can_frame`.
    explicit CanSocket(Descriptor socket);

    /// From now on, receives only the extended data frames whose ID differs from one of `ids` in
    /// no more than its low byte.
    void accept_types(std::span<const FrameId> ids);

    /// The next frame, or nothing if none is waiting.
    std::optional<Received> read();
    WriteResult write(const Frame& frame);

    /// Frames that the kernel dropped because they were not read in time.
    std::uint32_t overflows() const { return overflows_; }
    int descriptor() const { return socket_.get(); }

private:
    Descriptor socket_;
    std::uint32_t overflows_ = 0;
};

/// An error frame's causes, in words.
std::string describe_error_frame(const Frame& frame);

}  // namespace liftbench
