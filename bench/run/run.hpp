#pragma once

#include <span>

#include <liftbench/bench/rig/observer.hpp>
#include <liftbench/bench/rig/result.hpp>
#include <liftbench/bench/scenario/run_driver.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// Runs one scenario. In virtual time the same `spec` always gives the same frames and result.
/// A run without work, a scenario or a driver needs a duration. Throws UserError if the run cannot
/// begin.
Result run(const RunSpec& spec, std::span<Observer* const> observers = {},
           RunDriver* driver = nullptr);

}  // namespace liftbench::bench
