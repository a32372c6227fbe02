#pragma once

// The values of a DBC's signals as users write and read them. All that takes a Location throws
// InputError.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <liftbench/can_db/host/dbc/encode.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::dbc {

/// How far a value may go: to the limits that the DBC gives, or to all that its bits hold.
enum class Reach : bool { limits, bits };

/// Reads a label, a number with or without the signal's unit, or a flag for a signal of one bit.
/// A number is rounded to the signal's nearest step.
Raw parse_raw(const Signal& signal, std::string_view text, Reach reach, const Location& where);

/// Reads the same forms into a physical value, which is neither rounded nor limited.
double parse_physical(const Signal& signal, std::string_view text, const Location& where);

/// Whether `text` is read as a label of the signal.
bool names_a_label(const Signal& signal, std::string_view text);

/// A value as `parse_raw` reads it: `DRIVE`, `12.5 V`.
std::string format_raw(const Signal& signal, const Raw& raw);

/// Parts `Rpm=900 Gear="Not set", Speed = 5 km/h` into names and values. Text before the first name
/// is a value with an empty name.
std::vector<std::pair<std::string, std::string>> split_assignments(std::string_view text,
                                                                   const Location& where);

}  // namespace liftbench::dbc
