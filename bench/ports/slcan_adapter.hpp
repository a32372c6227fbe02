#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/send_window.hpp>
#include <liftbench/bench/ports/slcan_line.hpp>

namespace liftbench::bench {

/// An adapter that speaks SLCAN on a serial port. It learns what the adapter can tell:
///
/// - USBtin and LAWICEL's answer each frame, with z or with BEL for "full", and give their status
///   flags for the command F. Changes of those are read as error frames.
/// - CANable answers nothing, drops what it has no room for, and has no status.
class SlcanAdapter final : public Adapter {
public:
    /// Throws UserError.
    explicit SlcanAdapter(const std::string& path);
    ~SlcanAdapter() override;

    /// Gives the adapter its bit rate and opens its channel, until this object ends. An adapter
    /// that does not answer a command within `patience` is assumed to agree. Throws UserError.
    void open_channel(std::uint32_t bitrate, Duration patience = 200ms);

    std::optional<Received> read() override;
    WriteResult write(const BusFrame& frame) override;
    std::uint32_t overflows() const override { return window_.lost(); }
    std::uint64_t fd_frames() const override { return fd_frames_; }
    bool gone() const override { return line_.gone(); }
    int descriptor() const override { return line_.descriptor(); }

    AdapterReports reports() const override;
    AdapterStatus status() const override { return {state()}; }
    std::uint64_t overruns() const override { return overruns_; }
    Duration recovery_time() const override;
    bool restart() override;
    void supervise(Time now) override;
    bool awaits_answer() const override { return window_.awaits_answer(); }
    bool has_gone_deaf(Duration before, Duration after) override;

private:
    /// The answer: empty for success, BEL, or the status flags.
    std::optional<std::string> ask(const std::string& command, Duration patience);
    void insist(const std::string& command, Duration patience);
    std::optional<Received> take_line(std::string_view line);
    std::optional<Received> take_flags(unsigned flags);
    ControllerState state() const;
    bool hears_a_frame(Duration patience);

    std::string path_;
    SlcanLine line_;
    SendWindow window_;
    bool channel_open_ = false;
    bool answers_commands_ = false;
    bool answers_with_z_ = false;  // else an empty line may stand for z
    bool is_usbtin_ = false;
    std::optional<unsigned> flags_;  // if the adapter has the command F
    Time next_poll_{0};
    std::uint64_t overruns_ = 0;
    std::uint64_t fd_frames_ = 0;
};

}  // namespace liftbench::bench
