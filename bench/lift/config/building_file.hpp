#pragma once

#include <string>

#include <liftbench/plant/lift/building.hpp>

namespace liftbench::bench {

/// Reads a building by name or path. What the file leaves out is as in `course`. Throws UserError.
plant::Building load_building(const std::string& name_or_path,
                              const std::string& encoding = "UTF-8");

}  // namespace liftbench::bench
