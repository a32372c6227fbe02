#pragma once

// What the names of nodes, controllers and messages stand for. Each call finds at least one, or
// throws InputError.

#include <cstddef>
#include <string>
#include <vector>

#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// By a node's own name, or else by its controllers' names or their default nodes'.
std::vector<std::size_t> find_nodes(const BenchSpec& bench, const std::string& pattern,
                                    const Location& where);

/// By name or by kind.
Controllers find_controllers(const PlantModel& plant, const std::string& pattern,
                             const Location& where);

/// Messages on the bus, or one ID in hex. A frame in `cansend`'s form keeps its data.
std::vector<Frame> find_frames(const MessageSet& messages, const std::string& pattern,
                               const Location& where);

/// Sensors, buttons, motors and call lamps. Each has its wire's ID, unless the plant sends it.
std::vector<FrameId> find_parts(const MessageSet& messages, const std::string& pattern,
                                const Location& where);

}  // namespace liftbench::bench
