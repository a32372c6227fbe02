#pragma once

#include <chrono>

namespace liftbench {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;

/// An instant, counted from the start of its clock: the simulator's, or one node's own.
using Time = std::chrono::nanoseconds;

/// The instant that does not come, and the duration that does not end.
inline constexpr Time never = Time::max();

}  // namespace liftbench
