#pragma once

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

struct BenchSource;

/// Reads a bench that has no plant: its buses, their DBC files, and who sends each message. The
/// bench simulates each node of a DBC that the file does not list. Throws UserError.
BenchSpec load_network_bench(const BenchSource& source);

/// Throws InputError if a bus lacks a bit rate that it needs, or its periodic messages cannot fit
/// it.
void require_network_fits(const RunSpec& spec);

}  // namespace liftbench::bench
