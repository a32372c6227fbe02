#pragma once

#include <cstdint>

#include <liftbench/plant/sim/error.hpp>
#include <liftbench/plant/sim/random.hpp>

namespace liftbench::sim {

class InvalidWorkTime : public Error {
public:
    using Error::Error;
};

/// How long work takes: a constant, or a distribution with a mean. Whatever makes one throws
/// InvalidWorkTime for a negative time or a value outside its range.
class WorkTime {
public:
    /// No time at all.
    WorkTime() = default;

    static WorkTime constant(Duration time);

    /// Up to `spread` either side of the mean. The spread is at most the mean.
    static WorkTime uniform(Duration mean, Duration spread);

    /// A normal distribution, cut off at zero and at twice the mean, which keeps the mean. The
    /// deviation is at most the mean.
    static WorkTime normal(Duration mean, Duration deviation);

    static WorkTime exponential(Duration mean) { return erlang(mean, 1); }

    /// `shape` is from 1 to 1000.
    static WorkTime erlang(Duration mean, int shape);

    Duration draw(RandomStream& random) const;

private:
    enum class Kind : std::uint8_t { constant, uniform, normal, erlang };

    WorkTime(Kind kind, Duration mean, Duration spread, int shape);

    Kind kind_ = Kind::constant;
    Duration mean_{0};
    Duration spread_{0};
    int shape_ = 1;
};

}  // namespace liftbench::sim
