#pragma once

#include <chrono>
#include <optional>
#include <span>

#include <liftbench/can_db/core/bus_frame.hpp>

namespace liftbench {

/// A way to a bus that never blocks, and never takes its own frames for input.
class FrameDevice {
public:
    struct Received {
        BusFrame frame;  ///< for an error frame: its class as the ID's number, and its details
        bool error_frame = false;
        /// The kernel's timestamp, if it gave one.
        std::optional<std::chrono::system_clock::time_point> stamp;
        /// The frame is one that was written, and that the adapter had no room for. No later frame
        /// of its ID has been written, so it can be written again.
        bool refused = false;
    };

    enum class WriteResult : std::uint8_t { written, queue_full, link_down };

    struct Written {
        std::size_t count = 0;
        WriteResult next = WriteResult::written;  ///< why the next frame was not written
    };

    /// This many frames go through one system call, where a device can do that.
    static constexpr std::size_t batch_size = 32;

    /// A refused frame is always among this many that were written last.
    static constexpr std::size_t most_unanswered = 128;

    FrameDevice() = default;
    FrameDevice(FrameDevice&&) = default;
    FrameDevice& operator=(FrameDevice&&) = default;
    virtual ~FrameDevice() = default;

    /// The next frame, or nothing if none is waiting.
    virtual std::optional<Received> read() = 0;
    virtual WriteResult write(const BusFrame& frame) = 0;

    /// Reads as many waiting frames as fit, and returns their number. If it reads fewer, the
    /// descriptor shows whether more are waiting.
    virtual std::size_t read_batch(std::span<Received, batch_size> frames) {
        for (std::size_t count = 0; count < frames.size(); ++count) {
            const std::optional<Received> received = read();
            if (!received) return count;
            frames[count] = *received;
        }
        return frames.size();
    }

    /// Writes frames from the first on. The call may stop early without a cause, but it always
    /// tries the first.
    virtual Written write_batch(std::span<const BusFrame> frames) {
        const WriteResult result = write(frames.front());
        return {result == WriteResult::written ? 1U : 0U, result};
    }

    /// Frames that the kernel or the adapter had no room for.
    virtual std::uint32_t overflows() const = 0;

    /// CAN FD frames that came, although this device does not carry them.
    virtual std::uint64_t fd_frames() const { return 0; }

    /// Whether the device was unplugged or removed, and will not come back.
    virtual bool gone() const = 0;

    /// A descriptor that is readable when there is something to read.
    virtual int descriptor() const = 0;
};

}  // namespace liftbench
