#pragma once

#include <liftbench/bench/hunt/hunt_model.hpp>

namespace liftbench::bench::hunt {

/// `spec` is a run of the lift.
std::shared_ptr<const HuntModel> lift_hunt_model(const RunSpec& spec);

}  // namespace liftbench::bench::hunt
