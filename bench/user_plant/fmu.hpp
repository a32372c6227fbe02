#pragma once

#include <liftbench/bench/user_plant/dynamics.hpp>

namespace liftbench::bench {

/// Unpacks an FMU for co-simulation and reads its description. None of its code runs yet. Throws
/// UserError.
std::shared_ptr<const PlantFile> load_fmu(const PlantSettings& settings);

}  // namespace liftbench::bench
