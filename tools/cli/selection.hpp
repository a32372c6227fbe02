#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>

#include <liftbench/bench/inspect/capture.hpp>
#include <liftbench/bench/inspect/frame_filter.hpp>
#include <liftbench/bench/inspect/message_finder.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

#include "can_commands.hpp"

namespace liftbench::cli {

inline constexpr int exit_incomplete = 3;
inline constexpr std::size_t output_block_bytes = 65536;

std::string warning_line(const Location& where, const std::string& cause);
void print_warning(const Location& where, const std::string& cause);

/// The frames that a command's options select. Once this object exists, Ctrl-C ends the input, so
/// that what was read is still put out. A second Ctrl-C kills the program.
class Selection {
public:
    /// Throws UserError.
    explicit Selection(const CanOptions& options);

    const bench::Capture& capture() const { return capture_; }
    const bench::KnownBuses& buses() const { return capture_.buses(); }

    /// Calls `take(frame, message, selected)` for every frame but those of ISO-TP transfers that
    /// are asked for. A fault in the input ends it, and is thrown by `exit_code`, so that the
    /// frames before it can be put out first.
    template <typename Take>
    void read(Take take) {
        for (LogFrame frame; left_ > 0 && next(frame);) {
            const dbc::Message* message = finder_.find(frame.channel, frame.id);
            if (isotp_ && carries_isotp(frame, message) && isotp_->take(frame)) continue;
            const bool selected = filter_.passes(frame, frame.bytes(), message);
            left_ -= selected ? 1 : 0;
            take(frame, message, selected);
            if (frame.id.is_extended() && left_ > 0) follow_j1939(frame);
        }
        end_transfers();
    }

    /// Whether the input is a file. A pipe or a bus usually ends with Ctrl-C, and cannot be read
    /// again.
    bool from_file() const { return from_file_; }
    bool failed() const;
    int exit_code() const;

    /// Gets each selected transfer, with its message or null. If empty, J1939's are not put
    /// together.
    std::function<void(const Transfer&, const dbc::Message*)> on_transfer;
    std::function<void()> on_idle;
    Warn warn = print_warning;

private:
    bool next(LogFrame& frame);
    bool carries_isotp(const LogFrame& frame, const dbc::Message* message) const;
    void follow_j1939(const LogFrame& frame);
    void end_transfers();
    Reassembler::Listener listener();

    bench::Capture capture_;
    bench::MessageFinder finder_;
    bench::FrameFilter filter_;
    bool ids_chosen_;
    std::unique_ptr<Reassembler> j1939_;
    std::unique_ptr<Reassembler> isotp_;  // null unless the user has asked for it
    bool any_isotp_ = false;
    std::uint64_t left_;
    bool from_file_;
    std::exception_ptr fault_;
};

}  // namespace liftbench::cli
