#pragma once

#include <vector>

#include <liftbench/bench/config/bench_source.hpp>

namespace liftbench::bench {

/// Numbers the listed nodes of a bench without the lift, and gives them and its buses their ports.
/// `entries` has the place in the file of each of the bench's first nodes. Throws InputError.
void connect_network_ports(const BenchSource& source, const std::vector<int>& entries,
                           BenchSpec& bench);

}  // namespace liftbench::bench
