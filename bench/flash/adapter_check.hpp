#pragma once

// What `doctor` finds out about a physical port. Both checks judge only what has happened since the
// port was opened. They return what they found, and throw UserError for a fault.

#include <string>

#include <liftbench/bench/flash/port_bus.hpp>

namespace liftbench::bench {

/// Sends TesterPresent at one of our own addresses, and sees whether the bus takes it.
std::string examine_acknowledgement(PortBus& bus, const Adapter& adapter);

/// Sends nothing, and sees whether the adapter has met an error.
std::string examine_errors(PortBus& bus, const Adapter& adapter);

}  // namespace liftbench::bench
