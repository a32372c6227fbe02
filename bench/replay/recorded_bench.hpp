#pragma once

#include <string>

#include <liftbench/bench/results/recording.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench::replay {

/// As much of a run as its firmware was told. A placement of a later release counts as external.
/// Throws UserError, which names `file`, for numbers that no run has.
RunSpec recorded_bench(const recorded::Header& header, const std::string& file);

/// The one node that a name stands for, as in a fault. Throws UserError.
std::size_t find_node(const BenchSpec& bench, const std::string& name);

}  // namespace liftbench::bench::replay
