#pragma once

// What an FMU and a plant library have in common.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// A plant may have this many inputs and outputs together, each with a name of this length.
inline constexpr std::size_t most_plant_signals = 4096;
inline constexpr std::size_t longest_plant_name = 256;

/// What a bench file says of its plant.
struct PlantSettings {
    struct Parameter {
        std::string name;
        std::vector<std::string> values;  ///< several for an array
        Location where;
    };

    std::filesystem::path file;
    Location where;
    std::optional<Duration> step;
    Duration timeout = 10s;  ///< for one call into the plant
    bool logs_all = false;
    std::vector<Parameter> parameters;
    std::vector<std::pair<std::string, Location>> outputs;  ///< further variables of an FMU
};

/// The plant cannot go on. The text follows "the plant ".
class PlantFailure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// One copy of a user's plant, for one run.
class Dynamics {
public:
    virtual ~Dynamics() = default;

    /// Moves the plant on to `now`, takes the inputs and writes the outputs. The first call is at
    /// 0. Returns the latest time for the next call. Throws PlantFailure.
    virtual Time step(Time now, std::span<const double> inputs, std::span<double> outputs) = 0;
};

/// A user's plant that is ready to be started any number of times.
class PlantFile {
public:
    using Log = std::function<void(std::string_view line)>;

    virtual ~PlantFile() = default;

    /// Throws PlantFailure, and UserError if the plant's code cannot be loaded.
    virtual std::unique_ptr<Dynamics> start(std::uint32_t seed, Log log) const = 0;

    std::filesystem::path path;
    std::vector<dbc::Signal> signals;  ///< the inputs, and then the outputs
    std::vector<double> input_starts;
};

/// A signal of each type, as conditions and steps take it.
dbc::Signal real_signal(std::string_view name, std::string_view unit, std::size_t bits = 64);
dbc::Signal integer_signal(std::string_view name, std::string_view unit, std::size_t bits = 64,
                           bool is_signed = true);
dbc::Signal boolean_signal(std::string_view name);

/// The place of `name` among `names`, in any letter case unless one has just that spelling. Throws
/// InputError, which calls it `noun`.
std::size_t find_plant_name(const std::vector<std::string>& names, const std::string& name,
                            std::string_view noun, const Location& where);

/// Throws InputError if a plant has too many signals, or two of one name, or one without a name.
void check_plant_signals(std::span<const dbc::Signal> signals, const Location& where);

}  // namespace liftbench::bench
