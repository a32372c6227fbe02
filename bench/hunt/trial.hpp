#pragma once

// One run of a hunt, as data that can be changed, stored, and written out as a scenario.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/hunt/envelope.hpp>
#include <liftbench/bench/hunt/states.hpp>

namespace liftbench::bench::hunt {

/// What all runs of a hunt share.
struct HuntContext {
    Options options;  ///< as for `run`, without a seed
    RunSpec spec;
    Envelope envelope;
};

/// One use of an allowance. Its times are whole milliseconds.
struct Action {
    Time time{0};
    Duration length{0};
    Duration offset{0};        ///< after the moment at which it was aimed
    std::uint64_t groups = 0;  ///< a bit for each that it hits; if none, it hits `part`
    std::int32_t amount = 0;   ///< for a person, the part to go to
    std::uint16_t allowance = 0;
    std::uint16_t part = 0;
    Moment aim = Moment::any;

    bool operator==(const Action&) const = default;
};

struct Trial {
    /// A scenario may have more actions than this.
    static constexpr std::size_t most_actions = 8000;

    std::uint32_t seed = 1;
    std::int32_t start_mm = 0;
    Time end{0};                  ///< it lasts until then, and until everyone is delivered
    std::vector<Action> actions;  ///< in order of time

    bool operator==(const Trial&) const = default;
};

/// Stands for the monitor when a run took its process down.
inline constexpr std::string_view worker_monitor = "worker";

/// The first rule that a run broke.
struct RunFailure {
    std::string monitor;
    std::string detail;
    Time time{0};

    /// The same for breaches that differ only in floor, side, direction, passenger or figures.
    std::string signature() const;

    /// The monitor, and a checksum of the signature: `lantern-3fa2c1`.
    std::string name() const;

    /// Each such run takes seconds.
    bool is_hang() const { return detail.find(" hung") != std::string::npos; }
    bool is_death() const { return monitor == "node-health" || monitor == worker_monitor; }
};

/// Where the scenario of the breach with this name is, in a hunt's folder.
inline std::string file_of(const std::string& name) { return "failures/" + name + ".yaml"; }

/// Whether all of it lies within the envelope's tables, as one that was stored or left by a crash
/// may not.
bool fits(const Trial& trial, const Envelope& envelope);

/// The bits of all of an allowance's groups.
std::uint64_t all_groups(const EnvelopeEntry& allowance);

}  // namespace liftbench::bench::hunt
