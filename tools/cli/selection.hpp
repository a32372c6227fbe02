#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string>

#include <liftbench/bench/inspect/capture.hpp>
#include <liftbench/bench/inspect/frame_filter.hpp>

#include "can_commands.hpp"

namespace liftbench::cli {

std::string warning_line(const Location& where, const std::string& cause);
void print_warning(const Location& where, const std::string& cause);

/// The frames that a command's options select. Once this object exists, Ctrl-C ends the input, so
/// that what was read is still put out. A second Ctrl-C kills the program.
class Selection {
public:
    /// Throws UserError.
    explicit Selection(const CanOptions& options);

    const bench::Capture& capture() const { return capture_; }
    const bench::KnownBus& bus() const { return capture_.bus(); }

    /// Calls `take(frame, message, selected)` for every frame. A fault in the input ends it, and
    /// is thrown by `exit_code`, so that the frames before it can be put out first.
    template <typename Take>
    void read(Take take) {
        for (LogFrame frame; left_ > 0 && next(frame);) {
            const dbc::Message* message = bus().database.find(frame.id);
            const bool selected = filter_.passes(frame, message);
            left_ -= selected ? 1 : 0;
            take(frame, message, selected);
        }
    }

    /// Whether the input is a file. A pipe or a bus usually ends with Ctrl-C, and cannot be read
    /// again.
    bool from_file() const { return from_file_; }
    bool failed() const;
    int exit_code() const;

    std::function<void()> on_idle;
    Warn warn = print_warning;

private:
    bool next(LogFrame& frame);

    bench::Capture capture_;
    bench::FrameFilter filter_;
    std::uint64_t left_;
    bool from_file_;
    std::exception_ptr fault_;
};

}  // namespace liftbench::cli
