#pragma once

#include <functional>
#include <string>

#include <liftbench/can_db/core/slcan.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/host/frame_device.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench {

/// Frames as SLCAN text on a serial port, 8N1: a board's wires, or the line to an adapter.
class SlcanLine final : public FrameDevice {
public:
    /// One call reads the port no more often than this, so that a flood of text cannot keep it.
    static constexpr int most_reads = 8;

    /// Throws UserError.
    SlcanLine(const std::string& path, std::uint32_t baud);
    ~SlcanLine() override;

    std::optional<Received> read() override;
    WriteResult write(const BusFrame& frame) override;
    std::uint32_t overflows() const override { return 0; }
    bool gone() const override { return gone_; }
    int descriptor() const override { return port_.get(); }

    /// Writes text that is no frame. False if the port does not take all of it at once.
    bool write_text(std::string_view text);

    /// The next whole line, valid until the next call. A carriage return by itself is an empty
    /// line, and BEL is a line too. Each read of the port uses up one of `reads_left`.
    std::optional<std::string_view> next_line(int& reads_left);

    bool has_input() const;

    /// Waits until the port has something to read. False at the deadline, or if the port has gone.
    bool await_input(std::chrono::steady_clock::time_point deadline) const;

    /// From now on every line is text, as on a console.
    void take_all_as_text() { all_text_ = true; }

    /// Asks for the serial number. A board of ours answers with its node number.
    std::optional<int> ask_number();

    /// Gets each line that is neither a frame nor an adapter's answer.
    std::function<void(std::string_view)> on_text;

private:
    bool fill();
    bool flush();

    std::string path_;
    Descriptor port_;
    std::string input_;
    std::size_t taken_ = 0;
    LineSplitter<4096> lines_;
    std::string unwritten_;  // the rest of a line that was begun
    bool all_text_ = false;
    bool gone_ = false;
};

}  // namespace liftbench::bench
