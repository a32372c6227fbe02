#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/spec/signal.hpp>

namespace liftbench::bench {

/// What is done to a value on its way: `not`, or a factor and an offset.
struct Transform {
    bool negates = false;
    double factor = 1;
    double offset = 0;

    double of(double value) const {
        if (negates) return value == 0 ? 1 : 0;
        return value * factor + offset;
    }
};

/// One line of a bench file's `connect`.
struct ConnectLine {
    Signal to;
    std::optional<Signal> from;  ///< nothing for a constant, which is the transform's offset
    Transform transform;
    Location where;
};

}  // namespace liftbench::bench
