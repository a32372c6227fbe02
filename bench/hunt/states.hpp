// The states of a plant that a hunt tells apart. Several hold at once, and the instant at which one
// begins is a moment to aim at.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace liftbench::bench::hunt {

/// A state's place in `StateTable::names`.
using State = std::uint8_t;
/// What an action that is not aimed has for its aim.
inline constexpr State no_state = 0;

/// A set of states, with a bit for each.
using States = std::uint32_t;
inline constexpr std::size_t most_states = 32;

template <typename... More>
constexpr States set_of(More... states) {
    return ((States{1} << states) | ...);
}

/// A plant's states, and which are worth aiming at. A state that is listed twice is drawn twice as
/// often.
struct StateTable {
    /// A stimulus that keeps the plant coming to a theme.
    struct Preparation {
        States themes = 0;
        std::string_view key;  ///< of its entries in the envelope
        State aim = no_state;
        int one_in = 1;  ///< of the runs with such a theme
    };

    std::vector<std::string_view> names{""};  ///< the first is that of `no_state`
    State failure = no_state;                 ///< an injected failure is under way
    State recovery = no_state;                ///< one has just ended

    std::vector<State> aims_of_calls{no_state};  ///< and of jobs
    std::vector<State> aims_of_stimuli{no_state};
    std::vector<State> aims_of_faults{no_state};
    std::vector<State> rare;  ///< those that a run should not let pass without a failure
    std::vector<State> rare_for_outages;  ///< the same for long losses of many messages
    States brief = 0;                     ///< so soon over that they must be hit at once

    std::vector<State> themes{no_state};  ///< at which several actions together may matter
    States themes_for_stimuli = 0;        ///< those in which a stimulus is possible
    std::vector<Preparation> preparations;

    std::string_view place_prefix;  ///< coverage calls a place that was served by this and its name
};

}  // namespace liftbench::bench::hunt
