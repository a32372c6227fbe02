#pragma once

#include <string>
#include <string_view>

#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

struct BenchSource;

/// Reads a plant's bench by name or path, and puts the controllers that it does not name in their
/// default nodes. Throws UserError.
BenchSpec load_bench(const std::string& name_or_path, const PlantModel& plant,
                     const std::string& encoding = "UTF-8");
BenchSpec load_bench(const BenchSource& source, const PlantModel& plant);

/// Adds a port without a node, unless the bench has it. Throws InputError.
void add_port(BenchSpec& bench, const std::string& interface, const Location& where,
              BusIndex bus = 0);

}  // namespace liftbench::bench
