#pragma once

// What a recording says of one node. Times count from when the bench powered its nodes.

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include <liftbench/bench/bus/delay_line.hpp>

namespace liftbench::bench::replay {

/// No event is earlier. A process may be running a little before the bench's own clock is.
inline constexpr Time earliest_event = -250ms;

namespace event {

struct PowerOn {
    ResetCause cause = ResetCause::power;

    /// If set, the event is at the node's first output, and it had had power for so long.
    std::optional<Duration> powered;
};

struct PowerOff {};

struct Lateness {
    Duration by{0};
};

struct Drift {
    std::int32_t ppm = 0;
};

/// All that hold from now on.
struct Delays {
    std::vector<Delay> active;
};

/// Whatever the nodes had to do at this instant is done.
struct NodesHaveRun {};

/// The bus is free from now on.
struct BusIdle {
    Time until;
};

/// A frame has ended that the node's own would have beaten, had one with a lower key waited.
struct BusWon {
    Time began;
    std::uint32_t key = 0;
};

struct FrameIn {
    Frame frame;
};

struct WireIn {
    Frame value;
};

/// At its end, delivered or dropped.
struct FrameOut {
    Frame frame;
    Time began;
    bool babbled = false;  ///< it may be a fault's, and not the firmware's
};

/// A value of no bytes is rest.
struct WireOut {
    Frame value;
};

}  // namespace event

struct RecordedEvent {
    Time time;
    std::variant<event::PowerOn, event::PowerOff, event::Drift, event::Lateness, event::Delays,
                 event::NodesHaveRun, event::BusIdle, event::BusWon, event::FrameIn, event::WireIn,
                 event::FrameOut, event::WireOut>
        what;
};

}  // namespace liftbench::bench::replay
