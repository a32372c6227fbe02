#pragma once

#include <chrono>

namespace liftbench::sim {

using Duration = std::chrono::nanoseconds;

/// An instant, counted from the start of the simulation.
using Time = std::chrono::nanoseconds;

inline constexpr Time never = Time::max();

constexpr double seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e9; }

/// The first whole nanosecond that is at least `seconds` after `start`, or `never`.
constexpr Time after(Time start, double seconds) {
    constexpr double a_century = 3e9;
    if (!(seconds < a_century)) return never;
    return start + std::chrono::ceil<Duration>(std::chrono::duration<double>{seconds});
}

}  // namespace liftbench::sim
