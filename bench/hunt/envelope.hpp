#pragma once

// What a hunt may do to a plant, resolved for one plant and bench.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/bench/spec/condition.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench::hunt {

class HuntModel;

inline constexpr DataKind envelope_files{"envelope", "envelopes", ".yaml"};

/// One thing that may be done, with its limits.
struct EnvelopeEntry {
    enum class Kind : std::uint8_t {
        job,           ///< work that comes to one part and goes to another, such as a passenger
        starting_job,  ///< the same, but under way from the start
        call,          ///< a stimulus that sets the plant going, such as a press of a button
        stimulus,      ///< any other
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

    /// What an action can hit: a place, a button, a door, a message or a node.
    struct Part {
        std::string name;
        int place = 0;          ///< where in the plant it is, such as a floor
        std::size_t group = 0;  ///< its place in `groups`, if there are any
    };

    Kind kind = Kind::job;
    std::string key;   ///< as in a scenario
    std::string name;  ///< for coverage: `stick HallCall, CarCall`
    std::vector<Part> parts;

    /// Up to 64 names that may be hit together: types of message, or nodes.
    std::vector<std::string> groups;
    bool groups_are_all = false;  ///< so that `*` stands for them

    /// In percent, microseconds, ppm, or `unit`; 0 if the kind has no amount.
    std::int32_t most = 0;
    bool either_sign = false;
    std::string amount_key, unit;  ///< of a stimulus: the key of its step that has the amount
    std::vector<std::int32_t>
        edges;  ///< amounts at which, or just past which, firmware must change its mind
    Duration shortest = 30ms;  ///< of a call; anything else is shorter now and then
    Duration usual = never;    ///< what a call lasts unless its step says otherwise
    Duration longest = never;
    bool waits_to_end =
        false;  ///< it ends only when the plant allows, and so only one is under way at a time
    std::vector<std::pair<std::string, std::string>> fixed;  ///< settings that are not drawn
    bool is_failure = false;                                 ///< it brings grace

    bool is_job() const { return kind == Kind::job || kind == Kind::starting_job; }
    bool sets_going() const { return is_job() || kind == Kind::call; }
    bool is_fault() const { return !sets_going() && kind != Kind::stimulus; }
};

struct Envelope {
    /// The places in `entries` that jobs have, whether or not any may come.
    static constexpr std::uint16_t job = 0;
    static constexpr std::uint16_t starting_job = 1;

    std::string name;
    std::string content;  ///< the same for files that mean the same
    bool guided = true;
    Duration length{0};
    Duration long_runs{0};
    bool starts_anywhere = false;
    double per_minute = 0;  ///< of jobs
    int crowd = 1;          ///< the most jobs that come at once
    int failures_at_once = 1;
    Duration failures_apart{0};
    std::vector<EnvelopeEntry> entries;
    std::map<std::string, Strictness> monitors;
    std::vector<Condition> always;
    std::span<const Monitor> known_monitors;  ///< of the plant
    std::size_t state_count = 0;
};

/// A shipped envelope or a file, read over the model's base. Throws UserError.
Envelope load_envelope(const std::string& name_or_path, const RunSpec& spec, const HuntModel& model,
                       const std::string& encoding);

}  // namespace liftbench::bench::hunt
