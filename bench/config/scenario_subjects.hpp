#pragma once

#include <vector>

#include <liftbench/bench/run/spec.hpp>
#include <liftbench/bench/scenario/scenario.hpp>

namespace liftbench::bench {

/// The controllers that a scenario bears on, for `--only`: those that it declares, reads, presses,
/// breaks or sets to work. If that is none, then all.
std::vector<ControllerId> subjects_of(const Scenario& scenario, const RunSpec& spec,
                                      bool has_passengers,
                                      const std::vector<ControllerId>& declared);

}  // namespace liftbench::bench
