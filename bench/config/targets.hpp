#pragma once

// These functions resolve patterns for nodes, controllers and messages. Each finds at least one
// match, or throws InputError.

#include <cstddef>
#include <string>
#include <vector>

#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// Finds nodes by their own names, or else by the names or default nodes of their controllers.
std::vector<std::size_t> find_nodes(const BenchSpec& bench, const std::string& pattern,
                                    const Location& where);

/// Finds controllers by name or by kind.
Controllers find_controllers(const PlantModel& plant, const std::string& pattern,
                             const Location& where);

/// Finds messages on the bus, or one ID in hex. A frame in `cansend`'s form keeps its data.
/// A mapped message gives its carrier. An ID or a frame is found on every bus, unless it begins
/// with a bus's name or `bus` gives one.
std::vector<BusFrame> find_frames(const MessageSet& messages, std::string_view pattern,
                                  const Location& where, std::optional<BusIndex> bus = {});

/// The same for what must be one frame on one bus.
BusFrame find_frame(const MessageSet& messages, std::string_view text, const Location& where,
                    std::optional<BusIndex> bus = {});

BusIndex find_bus(const BenchSpec& bench, std::string_view name, const Location& where);

/// Throws InputError if this is an FD frame, and its bus has no data bit rate.
void require_fd_bus(const RunSpec& spec, const BusFrame& frame, std::string_view name,
                    const Location& where);

/// Finds the parts that can stick, such as a lift's sensors, buttons, motors and call lamps. Each
/// has its wire's ID, unless the plant sends it.
std::vector<BusId> find_parts(const MessageSet& messages, const std::string& pattern,
                              const Location& where);

}  // namespace liftbench::bench
