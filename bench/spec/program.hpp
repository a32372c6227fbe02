#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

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

/// One copy of a node's firmware inside the bench's process, from one start until the next.
class Program {
public:
    virtual ~Program() = default;

    /// Starts the firmware. False if it cannot run this configuration. The configuration's lists
    /// must outlive the program.
    virtual bool start(const LiftbenchConfig& config, firmware::Host& host) = 0;

    virtual firmware::EntryPoints& entry_points() = 0;
};

/// Makes a fresh copy of a builtin node's firmware, for each power-on and reset.
using ProgramFactory = std::function<std::unique_ptr<Program>()>;

}  // namespace liftbench::bench
