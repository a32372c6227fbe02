#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/firmware/abi.h>
#include <liftbench/firmware/runtime/host.hpp>

namespace liftbench::bench {

/// One state machine that a plant needs firmware for, such as one door leaf. The plant owns it, and
/// everyone else compares pointers to it.
struct Controller {
    std::string name;               ///< `DoorControl_Front_Left`
    std::string_view kind;          ///< `DoorControl`
    std::string_view default_node;  ///< the node that has it unless a bench file says otherwise
    LiftbenchController abi{};      ///< how firmware is told of it
};

using Controllers = std::vector<const Controller*>;

// Firmware of ABI version 2 has FD frames and several buses. Here a frame's `bus` is a place among
// the node's own buses. Classic frames on the first go by `Host` and `EntryPoints`, and all others
// by these two.

class BusHost {
public:
    virtual bool send_whole(const BusFrame& frame, Trigger trigger) = 0;

protected:
    ~BusHost() = default;
};

class BusEntryPoints {
public:
    /// Called once, before the firmware starts.
    virtual void attach(BusHost& host) = 0;
    virtual void whole_frame_received(const BusFrame& frame, Time now) = 0;
    virtual void whole_frame_sent(const BusFrame& frame, Time now) = 0;

protected:
    ~BusEntryPoints() = default;
};

/// One copy of a node's firmware inside the bench's process, from one start until the next.
class Program {
public:
    virtual ~Program() = default;

    /// Starts the firmware. False if it cannot run this configuration. The configuration's lists
    /// must outlive the program.
    virtual bool start(const LiftbenchConfig& config, firmware::Host& host) = 0;

    virtual firmware::EntryPoints& entry_points() = 0;

    /// Null for firmware that has only classic frames on one bus.
    virtual BusEntryPoints* bus_entry_points() { return nullptr; }
};

/// Makes a fresh copy of a builtin node's firmware, for each power-on and reset.
using ProgramFactory = std::function<std::unique_ptr<Program>()>;

}  // namespace liftbench::bench
