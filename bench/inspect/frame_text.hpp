#pragma once

// A frame or a transfer as `sniff` prints it. `message` is the frame's message, or null.

#include <string>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench::bench {

void append_line(std::string& out, const LogFrame& frame, const dbc::Message* message);

void append_line(std::string& out, const Transfer& transfer, const dbc::Message* message);

/// The protocol's name: `BAM`, `RTS/CTS` or `ISO-TP`.
std::string_view name_of(Transfer::Protocol protocol);

/// Appends the frame's signals, or what kind of frame it is.
void append_meaning(std::string& out, const LogFrame& frame, const dbc::Message* message);

/// Appends the DBC's comments on a message and its signals, keeping their lines.
void append_comments(std::string& out, const dbc::Message& message);

/// What an error frame reports.
std::string error_words(const LogFrame& frame);

}  // namespace liftbench::bench
