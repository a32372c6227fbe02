#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/hunt/lane.hpp>

namespace liftbench::bench::hunt {

struct Shrunk {
    std::string scenario;
    RunFailure failure;             ///< as `run` gives it for that text
    bool repeats = false;           ///< if not, both are as they were found
    std::optional<bool> reference;  ///< whether that firmware passes, unless it is the one hunted
};

/// The least scenario that it can find with a failure of the same kind; by preference one that the
/// reference firmware passes. The same find always gives the same. Each try is a process of its
/// own, so the caller must have no other thread. Nothing if it is interrupted.
std::optional<Shrunk> shrink(const HuntContext& context, const FoundFailure& find);

}  // namespace liftbench::bench::hunt
