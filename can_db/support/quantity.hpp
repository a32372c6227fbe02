#pragma once

#include <string>
#include <string_view>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench {

/// Reads a number with a unit, such as `80 mm`, and returns it in `base_unit`: one of s, m, m/s,
/// m/s2, m/s3, lb, kg, N/m, K, %, ppm, bit/s and /min, or empty for a plain number. The unit may be
/// left out only of zero, percentages and bit rates. Takes any letter case, a decimal comma, and a
/// time in several units, such as `1m30s`. Refuses a comma or a point that might separate
/// thousands, as in `1.600kg`. Throws InputError.
double parse_quantity(std::string_view text, std::string_view base_unit, const Location& where);

/// Whether `word` is a unit of the same kind as `base_unit`, or of any kind.
bool is_unit(std::string_view word, std::string_view base_unit);
bool is_unit(std::string_view word);

inline double to_seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e9; }

inline Duration from_seconds(double seconds) {
    return std::chrono::round<Duration>(std::chrono::duration<double>{seconds});
}

/// A duration for a message to the user: `250 ms`, `1.5 s`.
std::string format_duration(Duration duration);

/// The longest run, and the latest time that a file may name.
inline constexpr Duration longest_run = std::chrono::days{30};

}  // namespace liftbench
