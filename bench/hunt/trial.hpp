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

class HuntModel;

/// One use of an envelope's entry. Its times are whole milliseconds.
struct Action {
    Time time{0};
    Duration length{0};
    Duration offset{0};        ///< after the moment at which it was aimed
    std::uint64_t groups = 0;  ///< a bit for each that it hits; if none, it hits `part`
    std::int32_t amount = 0;   ///< for a job, the part to go to
    std::uint16_t entry = 0;
    std::uint16_t part = 0;
    State aim = no_state;

    bool operator==(const Action&) const = default;
};

/// What all runs of a hunt share.
struct HuntContext {
    Options options;  ///< as for `run`, without a seed
    RunSpec spec;
    std::shared_ptr<const HuntModel> model;
    Envelope envelope;

    const EnvelopeEntry& entry_of(const Action& action) const {
        return envelope.entries[action.entry];
    }
};

struct Trial {
    /// A scenario may have more actions than this.
    static constexpr std::size_t most_actions = 8000;

    std::uint32_t seed = 1;
    std::int32_t start = 0;  ///< where the plant starts, as its model counts; 0 is the usual place
    Time end{0};             ///< it lasts until then, and until all jobs are done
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
    Cause cause;

    /// The same for failures of one monitor with one cause.
    std::string signature() const;

    /// The monitor, and a checksum of the signature: `lantern-3fa2c1`.
    std::string name() const;

    /// Each such run takes seconds.
    bool is_hang() const { return cause.what == hang_cause; }
    bool is_death() const { return monitor == health_monitor || monitor == worker_monitor; }
};

/// Where the scenario of the failure with this name is, in a hunt's folder.
inline std::string file_of(const std::string& name) { return "failures/" + name + ".yaml"; }

/// Whether all of it lies within the envelope's tables, as one that was stored or left by a crash
/// may not.
bool fits(const Trial& trial, const Envelope& envelope);

/// The bits of all of an entry's groups.
std::uint64_t all_groups(const EnvelopeEntry& entry);

}  // namespace liftbench::bench::hunt
