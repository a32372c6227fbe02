#pragma once

#include <string>
#include <string_view>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench {

/// Three hex digits for a standard ID, eight for an extended one.
std::string hex_id(FrameId id);

/// A frame as `cansend` takes it: `123#DEADBEEF`, `00000702#01`, `123#11.22`, `123#R3`, or with
/// CAN FD `123##1AABB`. Throws InputError.
BusFrame parse_frame(std::string_view text, const Location& where);

/// A frame in the form that `parse_frame` reads.
std::string format_frame(const BusFrame& frame);

/// Appends one line of a candump log: `(0000000001.250000) vcan0 00000702#01`. An ID that is
/// not valid is an error frame's, and keeps its flag.
void append_candump_line(std::string& log, Time time, std::string_view interface,
                         const BusFrame& frame);

}  // namespace liftbench
