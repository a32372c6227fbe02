#pragma once

// The calls between running firmware and whatever it runs on: the bench, Linux or a board.

#include <array>
#include <cstddef>
#include <string_view>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench::firmware {

/// Enough for all reference controllers of the largest building on one 64-bit node.
using AmpleMemory = std::array<std::byte, std::size_t{128} * 1024>;

/// What a platform does for firmware. No call blocks, and none calls back into the firmware.
class Host {
public:
    /// Queues a frame for the bus. False if the queue is full.
    virtual bool send(const Frame& frame, Trigger trigger) = 0;
    virtual void write_wire(const Frame& value) = 0;

    /// The firmware wants this network or wire ID. A host may pass on others as well.
    virtual void listen(FrameId id) = 0;

    /// The deadline that `poll` last returned is out of date.
    virtual void request_poll() = 0;

    /// One line of text, without its end.
    virtual void log(std::string_view /*line*/) {}

protected:
    ~Host() = default;
};

/// The entry points of firmware that has started. They are called one at a time, with the node's
/// own clock, which starts at zero.
class EntryPoints {
public:
    virtual void frame_received(const Frame& frame, Time now) = 0;
    virtual void frame_sent(const Frame& frame, Time now) = 0;
    virtual void wire_changed(const Frame& value, Time now) = 0;

    /// Does what is due, and returns when to be called again.
    virtual Time poll(Time now) = 0;

protected:
    ~EntryPoints() = default;
};

}  // namespace liftbench::firmware
