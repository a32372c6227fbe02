#pragma once

#include <functional>
#include <vector>

#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// Follows when the messages of nodes under test could not have got their bus in time, whether or
/// not they were waiting for it. It goes by the frames on the bus, so a fault that is merely under
/// way excuses nothing.
class HoldUps {
public:
    /// How much later than it was queued a frame of this message may end, with its node's jitter.
    using Latitude = std::function<Duration(const MessageInfo&)>;

    HoldUps(Rig& rig, Latitude latitude);

    void frame_ended(const BusFrame& frame);
    void error_frame(BusIndex bus) { take_bus_time(bus, nullptr); }

    /// Whether this message has been held up within the past `last`.
    bool was_held(const MessageInfo& message, Duration last) const;

private:
    struct Tested {
        const MessageInfo* message;
        Time free_at{0};  ///< the end of the last frame that it would not have lost to
    };

    void take_bus_time(BusIndex bus, const BusFrame* frame);

    Rig& rig_;
    Latitude latitude_;
    std::vector<std::vector<Tested>> tested_;  // by bus
    std::vector<Time> held_at_;                // by the message's row
};

}  // namespace liftbench::bench
