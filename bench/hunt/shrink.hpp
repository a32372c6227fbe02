#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/hunt/lane.hpp>

namespace liftbench::bench::hunt {

struct Shrunk {
    std::string scenario;
    RunFailure failure;    ///< the failure that `run` gives for `scenario`
    bool repeats = false;  ///< the failure repeats; if not, `scenario` and `failure` are as found
    /// Whether the reference firmware passes; empty if that is the firmware under test.
    std::optional<bool> reference;
};

/// Looks for the smallest scenario with a failure of the same kind as `find`, preferring one that
/// the reference firmware passes. The same `find` always gives the same result. Each try is a
/// process of its own, so the caller must have no other thread. Returns nothing if interrupted.
std::optional<Shrunk> shrink(const HuntContext& context, const FoundFailure& find);

}  // namespace liftbench::bench::hunt
