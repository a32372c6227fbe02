#pragma once

#include <string>

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// What a bench wants of one of its interfaces or serial adapters.
struct PortUse {
    BitRates rates;          ///< of its bus; the interface for wires has no data bit rate
    bool has_board = false;  ///< an external node is on it
    /// It is an adapter that joins the bus model to a real bus, and so must have the bus's rates.
    bool joins_real_bus = false;
};

/// An adapter is only known for one while it is plugged in.
PortUse use_of_port(const RunSpec& run, const std::string& port);

}  // namespace liftbench::bench
