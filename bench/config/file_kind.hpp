#pragma once

#include <filesystem>
#include <string>

#include <liftbench/bench/spec/plant_model.hpp>

namespace liftbench::bench {

/// Whether a YAML file is plainly no scenario, but a plant's settings, a bench, an envelope or the
/// settings of a well-known tool. A file in doubt counts as a scenario, so that a mistyped one is
/// refused.
bool is_other_kind_of_file(const std::filesystem::path& path, const PlantType& plant,
                           const std::string& encoding);

}  // namespace liftbench::bench
