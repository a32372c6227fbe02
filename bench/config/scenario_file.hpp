#pragma once

#include <cstdint>
#include <filesystem>

#include <liftbench/bench/config/resolve.hpp>

namespace liftbench::bench {

/// A scenario that runs beside a client need check nothing by itself.
enum class Purpose : std::uint8_t { alone, beside_client };

/// The runs that a scenario file describes: one, or one for each combination of its matrix.
/// `options` override the file's own. `name` is used unless
/// the file gives a name. Throws UserError.
std::vector<RunSpec> load_scenarios(const std::filesystem::path& path, const std::string& name,
                                    const Options& options, BenchCache& cache,
                                    Purpose purpose = Purpose::alone);

/// The file that a scenario names under `key`: a shipped name, or a path that counts from the
/// scenario's folder. Throws InputError.
std::string locate(const ScenarioSource& source, const DataKind& kind, const std::string& key,
                   std::string name);

}  // namespace liftbench::bench
