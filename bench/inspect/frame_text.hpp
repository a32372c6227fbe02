#pragma once

// A frame as `sniff` prints it. `message` is the frame's message, or null.

#include <string>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>

namespace liftbench::bench {

void append_frame_line(std::string& out, const LogFrame& frame, const dbc::Message* message);

/// Appends the frame's signals, or what kind of frame it is.
void append_meaning(std::string& out, const LogFrame& frame, const dbc::Message* message);

/// Appends the DBC's comments on a message and its signals, keeping their lines.
void append_comments(std::string& out, const dbc::Message& message);

/// What an error frame reports.
std::string error_words(const LogFrame& frame);

}  // namespace liftbench::bench
