#pragma once

#include <memory>

#include <liftbench/bench/spec/plant_model.hpp>
#include <liftbench/bench/user_plant/dynamics.hpp>

namespace liftbench::bench {

/// The plant of a bench from a DBC that has an FMU or a plant library. `type` and `grace` are as
/// for `NoPlantModel`.
std::shared_ptr<const PlantModel> user_plant(const PlantType& type, Duration grace,
                                             std::shared_ptr<const PlantFile> file);

/// The same as a recording describes it, which cannot run. Throws DamagedRecord.
std::shared_ptr<const PlantModel> recorded_user_plant(const PlantType& type,
                                                      const recording::Header& header);

}  // namespace liftbench::bench
