#pragma once

// What a hunt may do to the lift, resolved for one building and bench.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/bench/config/data_files.hpp>
#include <liftbench/bench/monitors/findings.hpp>
#include <liftbench/bench/run/spec.hpp>
#include <liftbench/bench/scenario/condition.hpp>

namespace liftbench::bench::hunt {

inline constexpr DataKind envelope_files{"envelope", "envelopes", ".yaml"};

/// One thing that may be done, with its limits.
struct EnvelopeEntry {
    enum class Kind : std::uint8_t {
        passenger,
        rider,  ///< a passenger who is in the car from the start
        press,
        obstruct,
        load,
        slip,
        drop,
        delay,
        clock_drift,
        late,
        reset,
        power_off,
        bus_errors,
        babble,
        stick,
        fail,
    };

    /// A landing, button, door, message or node.
    struct Part {
        std::string name;
        Landing landing;        ///< if it is at one, or in a hallway
        std::size_t group = 0;  ///< its place in `groups`, if there are any
    };

    Kind kind = Kind::passenger;
    std::string key;   ///< as in a scenario
    std::string name;  ///< for coverage: `stick HallCall, CarCall`
    std::vector<Part> parts;

    /// Up to 64 names that may be hit together: types of message, or nodes.
    std::vector<std::string> groups;
    bool groups_are_all = false;  ///< so that `*` stands for them

    /// In percent, microseconds, ppm, pounds or millimetres; 0 if the kind has no amount.
    std::int32_t most = 0;
    Duration longest = never;
    std::vector<std::pair<std::string, std::string>> fixed;  ///< settings that are not drawn
    bool is_failure = false;                                 ///< it brings grace

    bool is_fault() const { return kind >= Kind::drop; }
    bool is_person() const { return kind <= Kind::rider; }
};

struct Envelope {
    enum class Start : std::uint8_t { lobby, anywhere };

    /// The places in `entries` that people have, whether or not any may come.
    static constexpr std::uint16_t passenger = 0;
    static constexpr std::uint16_t rider = 1;

    std::string name;
    std::string content;  ///< the same for files that mean the same
    bool guided = true;
    Duration length{0};
    Duration long_runs{0};
    Start start = Start::lobby;
    double per_minute = 0;
    int crowd = 1;
    int failures_at_once = 1;
    Duration failures_apart{0};
    std::vector<EnvelopeEntry> entries;
    std::map<std::string, Strictness> monitors;
    std::vector<Condition> always;
};

/// A shipped envelope or a file, read over the default one. Throws UserError.
Envelope load_envelope(const std::string& name_or_path, const RunSpec& spec,
                       const std::string& encoding);

}  // namespace liftbench::bench::hunt
