#pragma once

#include <liftbench/bench/user_plant/dynamics.hpp>

namespace liftbench::bench {

/// Reads a library on the ABI of plant/abi.h, and asks it for its description. Throws UserError.
std::shared_ptr<const PlantFile> load_plant_library(const PlantSettings& settings);

}  // namespace liftbench::bench
