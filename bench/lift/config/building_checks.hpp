#pragma once

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/plant/lift/building.hpp>

namespace liftbench::bench {

/// Refuses settings that contradict each other or the monitors' rules, so that a failure would not
/// be the firmware's. Throws InputError, at the line of a setting that the file gives.
void check_consistency(const plant::Building& building, const FieldLines& lines);

}  // namespace liftbench::bench
