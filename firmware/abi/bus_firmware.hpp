#pragma once

// What CAN FD and several buses add to `Host` and `Firmware`. A frame's bus is its place among the
// node's own.

#include <span>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/firmware/abi.h>

namespace liftbench::firmware {

class WholeFrameHost {
public:
    /// False if the queue is full, or the node has no bus that can carry the frame.
    virtual bool send_whole(const BusFrame& frame, Trigger trigger) = 0;

protected:
    ~WholeFrameHost() = default;
};

class BusFirmware {
public:
    /// Call this before `start`. Both arguments must outlive the firmware. With no `host`, the
    /// firmware can send only classic frames on the first bus.
    virtual void attach(std::span<const LiftbenchBus> buses, WholeFrameHost* host) = 0;

    virtual void whole_frame_received(const BusFrame& frame, Time now) = 0;
    virtual void whole_frame_sent(const BusFrame& frame, Time now) = 0;

protected:
    ~BusFirmware() = default;
};

/// Whether firmware that knows neither CAN FD nor a second bus can have this frame.
inline bool is_plain(const BusFrame& frame) { return !frame.fd && frame.bus == 0; }

}  // namespace liftbench::firmware
