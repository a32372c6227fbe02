#pragma once

#include <functional>
#include <string>

#include <liftbench/can_db/core/slcan.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/host/frame_device.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// Frames as SLCAN text on a serial port, 8N1: a board's wires, or an adapter.
class SlcanLine final : public FrameDevice {
public:
    /// Throws UserError.
    SlcanLine(const std::string& path, std::uint32_t baud);
    ~SlcanLine() override;

    /// Gives an adapter its bit rate and opens its channel, until this line closes. An adapter that
    /// does not answer is assumed to agree. Throws UserError.
    void open_channel(std::uint32_t bitrate);

    std::optional<Received> read() override;
    WriteResult write(const BusFrame& frame) override;
    std::uint32_t overflows() const override { return refusals_; }
    std::uint64_t fd_frames() const override { return fd_frames_; }
    bool gone() const override { return gone_; }
    int descriptor() const override { return port_.get(); }

    /// Writes text that is no frame. False if the port does not take all of it at once.
    bool write_text(std::string_view text);

    /// From now on every line is text, as on a console.
    void take_all_as_text() { all_text_ = true; }

    /// Asks for the serial number. A board of ours answers with its node number.
    std::optional<int> ask_number();

    /// Gets each line that is neither a frame nor an adapter's answer.
    std::function<void(std::string_view)> on_text;

private:
    bool fill();
    bool flush();
    bool await_input(std::chrono::steady_clock::time_point deadline) const;
    bool accepts(const std::string& command);

    std::string path_;
    Descriptor port_;
    std::string input_;
    std::size_t taken_ = 0;
    LineSplitter<4096> lines_;
    std::string unwritten_;  // the rest of a line that was begun
    std::uint32_t refusals_ = 0;
    std::uint64_t fd_frames_ = 0;
    bool channel_open_ = false;
    bool all_text_ = false;
    bool gone_ = false;
};

}  // namespace liftbench::bench
