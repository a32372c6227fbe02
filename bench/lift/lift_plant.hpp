#pragma once

#include <memory>

#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/plant/lift/lift.hpp>

namespace liftbench::bench {

/// Makes the lift plant. `spec` must be a run of the lift. Both arguments must outlive the plant.
std::unique_ptr<Plant> make_lift_plant(const RunSpec& spec, sim::Simulator& simulator);

/// The machine of a rig whose plant is the lift.
plant::Lift& lift_of(Rig& rig);

}  // namespace liftbench::bench
