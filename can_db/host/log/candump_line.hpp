#pragma once

#include <string_view>

#include <liftbench/can_db/host/log/log_line.hpp>

namespace liftbench {

/// Whether a line has candump's stamp, or its way of writing a frame.
bool is_candump_line(std::string_view line);

/// Reads a line of candump's log or screen. The frame's channel then points into the line. Throws
/// Unreadable.
LineKind read_candump_line(std::string_view line, LogFrame& frame);

}  // namespace liftbench
