#pragma once

#include <string>
#include <string_view>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/run/spec.hpp>
#include <liftbench/bench/scenario/scenario.hpp>

namespace liftbench::schema {
class Step;
}

namespace liftbench::bench {

/// Resolves the step at `path` of a file for the building and bench of `spec`. Throws InputError.
Step read_step(const schema::Step& entry, const FieldLines& lines, const std::string& path,
               const RunSpec& spec, const MessageSet& messages);

/// The same for a step that is in no file, but was given at `where`.
Step read_step(const KeyValues& keys, const Location& where, const RunSpec& spec,
               const MessageSet& messages);

/// A monitor's name as results spell it. Throws InputError.
std::string find_monitor(std::string_view name, const Location& where);

}  // namespace liftbench::bench
