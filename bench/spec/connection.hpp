#pragma once

#include <cstdint>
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
    std::optional<std::int64_t> choice;  ///< what a wire's field is while the source is true

    /// The signal that the line reads. A constant has none, and gives an empty one.
    Signal source() const { return from.value_or(Signal{}); }
    bool drives_wire() const { return to.message != nullptr && to.message->is_wire(); }
};

}  // namespace liftbench::bench
