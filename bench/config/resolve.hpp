#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// The options of a command, as the user typed them. An option that is given overrides the
/// scenario's value.
struct Options {
    const PlantType* plant = nullptr;     ///< always set by the command
    std::optional<std::string> building;  ///< the plant's settings
    std::optional<std::string> bench;
    std::vector<std::string> dbc;  ///< these stand for a bench file with just that key
    std::string encoding = "UTF-8";
    std::optional<std::string> seed;
    std::optional<std::string> bitrate;
    std::optional<std::string> data_bitrate;
    std::optional<std::string> drop;
    std::optional<std::string> duration;
    std::vector<std::string> ports;
    bool realtime = false;
    std::vector<std::string> matrix;  ///< `NAME=VALUE`: only the combinations that have these
    std::optional<std::string> gdb;   ///< `NODE[:PORT]`
    std::filesystem::path coverage_folder;
};

/// Reads each pair of a plant's settings and a bench once, for the many runs that share it.
class BenchCache {
public:
    /// A run with only its plant, bench and messages. Throws UserError.
    const RunSpec& load(const Options& options);

private:
    std::map<std::pair<std::optional<std::string>, std::optional<std::string>>, RunSpec> loaded_;
};

/// A run without a scenario, and without work for its plant. Throws UserError.
RunSpec resolve(const Options& options);
RunSpec resolve(const Options& options, BenchCache& cache);

/// One run for each scenario and work file, each such file in a folder, and each shipped name. With
/// no input, the demo. Reads all inputs, so that bad input shows before anything runs.
std::vector<RunSpec> resolve_runs(const Options& options, const std::vector<std::string>& inputs);

}  // namespace liftbench::bench
