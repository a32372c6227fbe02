#pragma once

#include <memory>

#include <liftbench/bench/spec/plant_model.hpp>

namespace liftbench::bench {

/// The plant of a bench that is only a network: it has no controllers, wires, signals or work, and
/// its messages are `BenchSpec::network`. A node there has `grace` to come back after a failure.
std::shared_ptr<const PlantModel> no_plant(const PlantType& type, Duration grace);

}  // namespace liftbench::bench
