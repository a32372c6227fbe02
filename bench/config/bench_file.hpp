#pragma once

#include <string>
#include <string_view>

#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// Reads a bench by name or path, and puts the controllers that it does not name in their
/// default nodes. Throws UserError.
BenchSpec load_bench(const std::string& name_or_path, const PlantModel& plant,
                     const std::string& encoding = "UTF-8");

/// Adds a port without a node, unless the bench has it. Throws InputError.
void add_port(BenchSpec& bench, const std::string& interface, const Location& where);

}  // namespace liftbench::bench
