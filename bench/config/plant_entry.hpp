#pragma once

#include <memory>

#include <liftbench/bench/spec/plant_model.hpp>

namespace liftbench::bench {

struct BenchSource;

/// Loads the FMU or the library that a bench file names as its plant. `type` and `grace` are as for
/// `no_plant`. Throws UserError.
std::shared_ptr<const PlantModel> read_own_plant(const BenchSource& source, const PlantType& type,
                                                 Duration grace);

}  // namespace liftbench::bench
