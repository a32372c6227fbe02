#pragma once

#include <cstddef>
#include <string>

#include <liftbench/bench/flash/port_bus.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// Whether an external node is known only by its DBC, and so has neither NodeStatus nor our UDS.
inline bool is_foreign_ecu(const BenchSpec& bench, const NodeSpec& node) {
    return bench.network && !node.board.known;
}

/// Looks for such an ECU on one of its ports: by a periodic message, or else by TesterPresent at
/// its own diagnostic ID. Returns what it found. Throws UserError if the ECU should be heard and is
/// not.
std::string examine_ecu(const RunSpec& run, std::size_t node, const std::string& port,
                        PortBus& bus);

}  // namespace liftbench::bench
