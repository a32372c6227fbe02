#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/host/frame_device.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

struct msghdr;

namespace liftbench {

struct LogFrame;

/// A raw SocketCAN socket.
class CanSocket final : public FrameDevice {
public:
    /// Whether this kernel has raw CAN sockets.
    static bool supported();

    /// Throws UserError if the interface is missing, down or not CAN.
    explicit CanSocket(const std::string& interface);

    /// Takes over any datagram socket that carries `struct can_frame`.
    explicit CanSocket(Descriptor socket);

    /// From now on, receives only the extended data frames whose ID differs from one of `ids` in
    /// no more than its low byte.
    void accept_types(std::span<const FrameId> ids);

    /// From now on, CAN FD frames come too. `read_any` gives them, and the other reads count them.
    void notice_fd();

    /// From now on, all reads give CAN FD frames, and they can be written.
    void carry_fd();

    /// The next frame of any kind, stamped with the time since 1970. False if none is waiting.
    bool read_any(LogFrame& frame);

    std::optional<Received> read() override;
    WriteResult write(const BusFrame& frame) override;
    std::size_t read_batch(std::span<Received, batch_size> frames) override;
    Written write_batch(std::span<const BusFrame> frames) override;
    std::uint32_t overflows() const override { return overflows_; }
    std::uint64_t fd_frames() const override { return fd_frames_; }
    bool gone() const override { return gone_; }
    int descriptor() const override { return socket_.get(); }

private:
    using Stamp = std::optional<std::chrono::system_clock::time_point>;

    std::optional<Received> receive(bool with_fd);
    /// What a message of `size` bytes holds, unless that is no frame to be given.
    std::optional<Received> frame_in(msghdr& header, std::size_t size, bool with_fd);
    bool worth_reading_again(bool failed);
    /// The kernel's timestamp in a received message. Also takes the count of overflows from it.
    Stamp stamp_in(msghdr& header);
    WriteResult write_failure();

    Descriptor socket_;
    std::uint32_t overflows_ = 0;
    std::uint64_t fd_frames_ = 0;
    bool carries_fd_ = false;
    bool gone_ = false;
};

}  // namespace liftbench
