#pragma once

// What an FMU's modelDescription.xml says, in version 2 or 3 of the standard.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// The types of FMI 3. Those of FMI 2 are `float64`, `int32`, `boolean` and `string`. An
/// enumeration is the integer that holds it.
enum class FmuType : std::uint8_t {
    float32,
    float64,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    boolean,
    string,
};

struct FmuVariable {
    /// An array's size in one dimension: a number, or the variable that gives it.
    struct Dimension {
        double size = 0;
        std::optional<std::uint32_t> reference;
    };

    std::string name;
    std::string unit;
    std::string causality;
    std::uint32_t reference = 0;
    FmuType type = FmuType::float64;
    bool settable = false;  ///< before the run
    std::vector<double> start;
    std::vector<Dimension> dimensions;
    std::shared_ptr<const dbc::Labels> labels;
    double least = 0;
    double most = 0;

    bool is_number() const { return type != FmuType::string; }

    /// The variable, or one element of it, as a signal of this name.
    dbc::Signal as_signal(std::string_view full_name) const;
};

struct FmuDescription {
    int version = 0;
    std::string identifier;  ///< the name of its shared library
    std::string token;       ///< the GUID, or the instantiation token
    double start_time = 0;
    std::optional<double> tolerance;
    std::optional<double> step;
    std::vector<FmuVariable> variables;  ///< without binaries and clocks
};

/// Reads the description of an FMU for co-simulation. `name` is what messages call the FMU. Throws
/// InputError, as `where`.
FmuDescription read_fmu_description(const std::filesystem::path& file, const std::string& name,
                                    const Location& where);

}  // namespace liftbench::bench
