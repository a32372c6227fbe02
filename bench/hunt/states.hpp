#pragma once

// The states of the lift that a hunt tells apart. Several hold at once, and the instant at which
// one begins is a moment to aim at.

#include <array>
#include <cstdint>
#include <string_view>

#include <liftbench/can_db/core/values.hpp>

namespace liftbench::bench::hunt {

enum class Moment : std::uint8_t {
    any,  ///< no state: what is not aimed
    idle,
    call,
    departure,
    accelerating,
    full_speed,
    commit_point,
    slowing,
    approach,
    levelling,
    arrival,
    door_opening,
    door_open,
    door_closing,
    nearly_shut,
    door_shut,
    before_reversal,
    reversal,
    nudging,
    both_doors,
    boarding,
    full_car,
    overload,
    off_level,
    between_floors,
    end_floor,
    failure,
    recovery,
};

inline constexpr auto moment_names = std::to_array<std::string_view>({"",
                                                                      "idle",
                                                                      "call",
                                                                      "departure",
                                                                      "accelerating",
                                                                      "full-speed",
                                                                      "commit-point",
                                                                      "slowing",
                                                                      "approach",
                                                                      "levelling",
                                                                      "arrival",
                                                                      "door-opening",
                                                                      "door-open",
                                                                      "door-closing",
                                                                      "door-nearly-shut",
                                                                      "door-shut",
                                                                      "before-reversal",
                                                                      "reversal",
                                                                      "nudging",
                                                                      "both-doors",
                                                                      "boarding",
                                                                      "full-car",
                                                                      "overload",
                                                                      "off-level",
                                                                      "between-floors",
                                                                      "end-floor",
                                                                      "failure",
                                                                      "recovery"});

/// A set of them.
using Moments = std::uint32_t;

template <typename... More>
constexpr Moments set_of(More... moments) {
    return ((Moments{1} << index_of(moments)) | ...);
}

}  // namespace liftbench::bench::hunt
