#pragma once

#include <string>
#include <string_view>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::schema {
class Step;
}

namespace liftbench::bench {

/// Resolves the step at `path` of a file for the plant and bench of `spec`. Throws InputError.
Step read_step(const schema::Step& entry, const FieldLines& lines, const std::string& path,
               const RunSpec& spec, const std::filesystem::path& folder = {});

/// Resolves a step that is in no file, but was given at `where`. Throws InputError.
Step read_step(const KeyValues& keys, const Location& where, const RunSpec& spec);

/// The plant's monitor of this name. Throws InputError.
Monitor find_monitor(const PlantModel& plant, std::string_view name, const Location& where);

}  // namespace liftbench::bench
