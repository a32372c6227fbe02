#pragma once

#include <string>

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

struct BenchSource;

/// Reads the DBC files, `messages` and `map` of a plant's bench, whose nodes are complete. Each
/// mapped message gets its frame's period among the bench's. Throws UserError.
void read_map(const BenchSource& source, const PlantModel& plant, BenchSpec& bench);

/// A `map` of all the plant's messages, to the signals of the DBC that `write_dbc` gives for them.
std::string starting_map(const PlantModel& plant, const MessageSet& messages);

}  // namespace liftbench::bench
