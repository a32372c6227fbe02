#include <algorithm>
#include <cmath>

#include <liftbench/plant/sim/polynomial.hpp>

namespace liftbench::sim {
namespace {

std::vector<double> quadratic_roots(double a, double b, double c) {
    if (a == 0) return b == 0 ? std::vector<double>{} : std::vector{-c / b};
    const double discriminant = b * b - 4 * a * c;
    if (discriminant < 0) return {};
    if (discriminant == 0) return {-b / (2 * a)};
    // This form never subtracts two nearly equal numbers.
    const double q = -(b + std::copysign(std::sqrt(discriminant), b)) / 2;
    return {std::min(q / a, c / q), std::max(q / a, c / q)};
}

/// The root of `p`, which is monotonic from `low` to `high` and changes sign there, to the last
/// bit.
double bisect(const Polynomial& p, double low, double high) {
    const bool rising = p(low) < 0;
    for (;;) {
        const double middle = low + (high - low) / 2;
        if (middle <= low || middle >= high) return high;
        const double value = p(middle);
        if (value == 0) return middle;
        ((value < 0) == rising ? low : high) = middle;
    }
}

}  // namespace

std::vector<double> Polynomial::roots(double level) const {
    const Polynomial p{{c[0] - level, c[1], c[2], c[3]}};
    if (c[3] == 0) return quadratic_roots(p.c[2], p.c[1], p.c[0]);

    // A cubic is monotonic between its turning points, and has no root beyond Cauchy's bound.
    const double bound =
        2 + 2 * std::max({std::abs(p.c[0]), std::abs(c[1]), std::abs(c[2])}) / std::abs(c[3]);
    std::vector<double> edges = quadratic_roots(3 * c[3], 2 * c[2], c[1]);
    edges.push_back(bound);
    std::vector<double> found;
    double low = -bound;
    for (const double high : edges) {
        if (p(high) == 0) {
            found.push_back(high);
        } else if (p(low) != 0 && (p(low) < 0) != (p(high) < 0)) {
            found.push_back(p.c[0] == 0 && low < 0 && high > 0 ? 0 : bisect(p, low, high));
        }
        low = high;
    }
    return found;
}

Time Segment::crossing(double level, Crossing direction, Time from) const {
    const auto past = [&](Time time) {
        return direction == Crossing::rising ? value(time) > level : value(time) < level;
    };
    // Near a root, rounding can hide the crossing for a while: longest where the slope is zero.
    constexpr Duration blur = std::chrono::milliseconds{1};
    const std::vector<double> roots = polynomial.roots(level);
    const auto between = [&](std::size_t i) { return after(start, (roots[i] + roots[i + 1]) / 2); };
    for (std::size_t i = 0; i < roots.size(); ++i) {
        const double root = roots[i];
        if (root < seconds(from - blur - start)) continue;
        const Time first = std::max(after(start, root), from + Duration{1});
        if (first == never) break;

        // Each root answers only for the time up to halfway to its neighbours.
        Time before = std::max(from, first - blur);
        if (i > 0 && roots[i - 1] > seconds(before - start)) before = between(i - 1);
        const Time last = std::min(first + blur, i + 1 < roots.size() ? between(i) : never);
        if (past(first) && past(before)) continue;
        for (Duration step{0}; first + step <= last; step = std::max(2 * step, Duration{1})) {
            if (past(first + step)) return first + step;
        }
    }
    return never;
}

}  // namespace liftbench::sim
