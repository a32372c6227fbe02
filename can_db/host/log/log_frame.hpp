#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench {

/// Whatever was seen on a bus: a classic, remote, FD or error frame.
struct LogFrame : BusFrame {
    Time time{0};
    std::string_view channel;  ///< printable, one word, and alive as long as the frame's source
    bool timed = true;
    bool sent = false;  ///< the logger's own machine sent the frame

    static LogFrame from(Time time, std::string_view channel, const Frame& frame) {
        return {BusFrame::from(frame), time, channel};
    }
};

/// The latest time in a log: some day of 2112. The earliest is as far before 0. Two such times can
/// be added without overflow.
inline constexpr Time latest_log_time = std::chrono::seconds{4'500'000'000};

inline Time within_log_times(Time time) {
    return std::clamp(time, -latest_log_time, latest_log_time);
}

/// A log, a recording or a live bus.
class FrameSource {
public:
    /// Called before a source may have to wait, and five times a second while it does. False ends
    /// the source.
    using Idle = std::function<bool()>;

    virtual ~FrameSource() = default;

    /// Reads the next frame. False at the end. Throws UserError.
    virtual bool next(LogFrame& frame) = 0;

    /// The time since 1970 at which the source's clock was 0, if its header has said so.
    virtual std::optional<Time> origin() const { return std::nullopt; }

    /// Frames that were on the bus, and are known to have been missed.
    virtual std::uint64_t lost() const { return 0; }

    /// Lines or packets that may be frames, and were cut off or could not be read.
    virtual std::uint64_t unread() const { return 0; }
};

/// Waits until there is something to read. False if `idle` has said to stop.
bool wait_for_input(int descriptor, const FrameSource::Idle& idle);

}  // namespace liftbench
