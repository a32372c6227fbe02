#pragma once

#include <array>
#include <vector>

#include <liftbench/plant/sim/time.hpp>

namespace liftbench::sim {

/// c[0] + c[1] t + c[2] t² + c[3] t³. It uses only arithmetic and square roots, which IEEE 754
/// fixes to the bit, so every build gives the same results.
struct Polynomial {
    std::array<double, 4> c{};

    constexpr double operator()(double t) const {
        return ((c[3] * t + c[2]) * t + c[1]) * t + c[0];
    }
    constexpr Polynomial derivative() const { return {{c[1], 2 * c[2], 3 * c[3], 0}}; }

    /// Where the polynomial equals `level`, in ascending order. None for a constant.
    std::vector<double> roots(double level = 0) const;
};

enum class Crossing : bool { falling, rising };

/// A quantity that follows one polynomial, in seconds from `start`.
struct Segment {
    Time start{0};
    Polynomial polynomial;

    /// Motion under constant jerk.
    static constexpr Segment motion(Time start, double position, double velocity = 0,
                                    double acceleration = 0, double jerk = 0) {
        return {start, {{position, velocity, acceleration / 2, jerk / 6}}};
    }

    constexpr double value(Time time) const { return polynomial(seconds(time - start)); }
    constexpr Segment derivative() const { return {start, polynomial.derivative()}; }

    /// The first nanosecond after `from` at which the value has crossed `level` in that
    /// direction and is strictly past it, or `never`.
    Time crossing(double level, Crossing direction, Time from) const;
};

}  // namespace liftbench::sim
