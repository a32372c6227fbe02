#pragma once

// How one run is to go. Each run leaves most of the envelope out, since much of one kind finds more
// than a little of everything, and one fault often hides what another would show.

#include <cstdint>
#include <vector>

#include <liftbench/bench/hunt/random_choices.hpp>
#include <liftbench/bench/hunt/trial.hpp>

namespace liftbench::bench::hunt {

/// A standing order: at a kind of moment, use an entry.
struct Tactic {
    /// Its entry and aim count, and what is kept of the rest.
    Action pattern;
    bool keeps_target = false;
    bool keeps_size = false;  ///< the amount and the length
    bool outage = false;      ///< many messages are all lost, for long
    int one_in = 1;           ///< of such moments; without an aim, of the looks at the plant
    Duration spread{0};       ///< it comes up to this long after the pattern's offset
};

struct GenerationProfile {
    Time from{0};
    Time faults_until{0};  ///< the rest of the run shows what they left behind, without grace

    Duration mean_gap = never;  ///< between arrivals
    std::vector<std::uint16_t> origins, destinations;
    int crowd = 1;
    std::size_t room = 6;     ///< no job comes while so many wait; more would take long to clear
    Time pause_from = never;  ///< once, no job comes for so long
    Duration pause{0};

    Duration calm{0};        ///< between failures
    State theme = no_state;  ///< most tactics aim at it, so that their actions meet
    std::vector<Tactic> tactics;
};

/// A trial with the actions that are fixed beforehand, and the profile of those to be added as it
/// goes.
struct Plan {
    Trial trial;
    GenerationProfile profile;
};

/// `run` counts through the whole hunt, from 1. The first are short, and a few later ones long.
Plan fresh_plan(const HuntContext& context, std::uint64_t run, RandomChoices& random);

/// A kept trial with a few changes near its end, where it did something new, and more after that.
Plan mutated_plan(const HuntContext& context, const Trial& kept, RandomChoices& random);

/// A run from `from` to `end` with few jobs, which aims the last actions of `trial` as that did.
Plan regenerated_plan(const HuntContext& context, const Trial& trial, Time from, Time end,
                      RandomChoices& random);

/// Whether the run of this number is a long one.
bool is_long_run(const Envelope& envelope, std::uint64_t run);

}  // namespace liftbench::bench::hunt
