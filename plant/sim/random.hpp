#pragma once

#include <cstdint>
#include <random>
#include <string_view>

#include <liftbench/plant/sim/time.hpp>

namespace liftbench::sim {

/// Random numbers for one consumer. Streams of different names are independent, so adding a
/// consumer changes nobody else's draws, and a seed gives the same draws on any platform.
class RandomStream {
public:
    /// The highest Erlang shape that settings may ask for: each stage costs a draw.
    static constexpr int highest_shape = 1000;

    RandomStream(std::uint32_t seed, std::string_view name);

    /// A uniform draw from `least` to `most`, both included.
    std::int64_t between(std::int64_t least, std::int64_t most);
    Duration between(Duration least, Duration most) {
        return Duration{between(least.count(), most.count())};
    }
    bool chance(double probability);
    double normal(double mean, double deviation);
    double exponential(double mean);
    /// The sum of `shape` exponential draws, whose means add up to `mean`.
    double erlang(double mean, int shape);

private:
    std::mt19937_64 engine_;  // the standard fixes its engines, but not its distributions
};

}  // namespace liftbench::sim
