#pragma once

#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/bench/spec/plant_model.hpp>

namespace liftbench::bench {

inline constexpr DataKind building_files{"building", "buildings", ".yaml"};
inline constexpr DataKind passenger_files{"passenger file", "scenarios", ".pass"};

/// The lift, as the command hands it to the bench. Its settings are building files.
const PlantType& lift_type();

}  // namespace liftbench::bench
