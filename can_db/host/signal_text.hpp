#pragma once

// Messages, signals and their values as users write and read them. Letter case never matters, and
// all that takes a Location throws InputError.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/host/message_set.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench {

/// The messages of `among` that fit a name or a shell's pattern, with or without `Wire_`. There is
/// at least one. `noun` is what an error message calls them, if not "message" or "wire".
std::vector<const MessageInfo*> find_messages(const MessageSet& set,
                                              std::span<const MessageInfo> among,
                                              std::string_view pattern, const Location& where,
                                              std::string_view noun = {});

const dbc::Signal& find_field(const MessageInfo& message, std::string_view name,
                              const Location& where);

/// A number in `unit`, one of m, mm, s, ms, m/s, lb, % or none, unless it names a unit of its own.
double parse_in_unit(std::string_view text, std::string_view unit, const Location& where);

/// Parses a flag: `true`, `false`, `on`, `off`, `yes`, `no`, `1` or `0`.
bool parse_flag(std::string_view text, const Location& where);

/// The raw number for a flag, a choice's name, or a quantity within the signal's range.
std::int64_t parse_field(const dbc::Signal& field, std::string_view text, const Location& where);

/// A message with the signals that `text` gives in order or by name, and the rest as they start:
/// `true`, `FAST UP`, `floor=3, hallway=FRONT`.
Frame parse_value(const MessageInfo& message, std::string_view text, const Location& where);

/// A raw value as text: `true`, `CLOSE`, `0.25 m/s`.
std::string format_field(const dbc::Signal& field, std::int64_t raw);

/// A frame's value as text: `CLOSE`, `speed=FAST direction=UP`. If the frame is not a whole
/// `message`, or that is null, gives its bytes.
std::string format_value(const MessageInfo* message, const Frame& frame);

inline std::string format_value(const MessageSet& set, const Frame& frame) {
    return format_value(set.find(frame.id), frame);
}

}  // namespace liftbench
