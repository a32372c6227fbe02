#pragma once

// Messages, signals and their values as users write and read them. Letter case never matters, and
// all that takes a Location throws InputError.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/host/dbc/value_text.hpp>
#include <liftbench/can_db/host/message_set.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench {

/// Takes a bus's name and its point off the start of `text`, as in `body.Lamps`. Gives nothing if
/// there is none, and for `bus.` where it stands for any of several buses.
std::optional<BusIndex> take_bus(const MessageSet& set, std::string_view& text);

/// Takes a name off the start of `text`, up to one of `ends`, or to its closing quote if it has
/// one.
std::string_view take_name(std::string_view& text, std::string_view ends);

/// A name as `take_name` reads it back: in quotes if it has odd characters.
std::string written_name(std::string_view name);

/// The messages of `among` that fit a name or a shell's pattern, with or without `Wire_`. There is
/// at least one. `noun` is what an error message calls them, if not "message" or "wire".
std::vector<const MessageInfo*> find_messages(const MessageSet& set,
                                              std::span<const MessageInfo> among,
                                              std::string_view pattern, const Location& where,
                                              std::string_view noun = {});

/// The same on one bus or on all, among some messages or among those of the network.
std::vector<const MessageInfo*> find_messages(const MessageSet& set,
                                              std::span<const MessageInfo> among,
                                              std::optional<BusIndex> bus, std::string_view pattern,
                                              const Location& where);
std::vector<const MessageInfo*> find_messages(const MessageSet& set, std::optional<BusIndex> bus,
                                              std::string_view pattern, const Location& where);

/// The message that `MESSAGE.SIGNAL` means. Where a plant's message and a user's frame have one
/// name, that is the frame if only the frame has such a signal.
const MessageInfo& owner_of_signal(const MessageSet& set, const MessageInfo& message,
                                   std::string_view signal);

const dbc::Signal& find_field(const MessageInfo& message, std::string_view name,
                              const Location& where);

/// A number in `unit`, one of m, mm, s, ms, m/s, lb, % or none, unless it names a unit of its own.
double parse_in_unit(std::string_view text, std::string_view unit, const Location& where);

/// Parses a flag: `true`, `false`, `on`, `off`, `yes`, `no`, `1` or `0`.
bool parse_flag(std::string_view text, const Location& where);

/// The raw number for a flag, a choice's name, or a quantity within the signal's range.
std::int64_t parse_field(const dbc::Signal& field, std::string_view text, const Location& where);

/// The values that `text` gives by name, or for a plant's message also in order: `true`, `FAST UP`,
/// `floor=3, hallway=FRONT`.
std::vector<dbc::Assignment> parse_assignments(const MessageInfo& message, std::string_view text,
                                               const Location& where);

/// Adds the value for one signal, or for each if several pages have a signal of that name.
void add_assignment(std::vector<dbc::Assignment>& all, const MessageInfo& message,
                    std::string_view name, std::string_view value, const Location& where,
                    dbc::Reach reach = dbc::Reach::limits);

/// A frame of the message with these values, and the rest as they start.
BusFrame frame_with(const MessageInfo& message, std::span<const dbc::Assignment> values,
                    const Location& where);

inline BusFrame parse_value(const MessageInfo& message, std::string_view text,
                            const Location& where) {
    return frame_with(message, parse_assignments(message, text, where), where);
}

/// Values as `parse_assignments` reads them: `Rpm=900 Gear=DRIVE`.
std::string format_assignments(const MessageInfo& message, std::span<const dbc::Assignment> values);

/// A raw value as text: `true`, `CLOSE`, `0.25 m/s`.
std::string format_field(const dbc::Signal& field, std::int64_t raw);

/// A frame's value as text: `CLOSE`, `speed=FAST direction=UP`. If the frame is not a whole
/// `message`, or that is null, gives its bytes.
std::string format_value(const MessageInfo* message, const BusFrame& frame);

inline std::string format_value(const MessageSet& set, const BusFrame& frame) {
    return format_value(set.find(frame.bus_id()), frame);
}
inline std::string format_value(const MessageSet& set, const Frame& frame) {
    return format_value(set, BusFrame::from(frame));
}

}  // namespace liftbench
