#pragma once

// A hunt's result, which is all that `merge` needs to know of it.

#include <optional>
#include <span>
#include <string>

#include <hunt.pb.h>

#include <liftbench/bench/hunt/hunt.hpp>
#include <liftbench/bench/hunt/lane.hpp>

namespace liftbench::bench::hunt {

inline constexpr std::uint32_t result_format = 1;

/// A result with all that is known before the first run.
schema::Hunt blank_result(const HuntContext& context, const Settings& settings);

/// Sets the counts of runs and time, and the coverage.
void count_lanes(schema::Hunt& result, std::span<const Lane> lanes, const HuntContext& context);

/// Sets the verdict from the failures and the reason.
void conclude(schema::Hunt& result);

/// The first setting that keeps two results from being parts of one hunt: `seed`, `envelope`.
std::optional<std::string> difference(const schema::Hunt& one, const schema::Hunt& other);

}  // namespace liftbench::bench::hunt
