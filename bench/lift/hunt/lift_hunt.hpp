#pragma once

#include <liftbench/bench/hunt/hunt_model.hpp>

namespace liftbench::bench::hunt {

/// The hunt model of the lift. `spec` must be a run of the lift.
std::shared_ptr<const HuntModel> lift_hunt_model(const RunSpec& spec);

}  // namespace liftbench::bench::hunt
