#pragma once

// The board's serial port, 8N1. The chip's folder says which that is.

#include <optional>
#include <string_view>

#include "system.hpp"

namespace liftbench::stm32::serial {

void start(const Clocks& clocks, const board::Identity& identity);

/// Queues all of the text or, for want of room, none. End a line of your own with `\n`.
bool write(std::string_view text);

/// Like `write`, but adds a line end and leaves half of the queue free for the wires.
void write_line(std::string_view text);

std::optional<char> read();

}  // namespace liftbench::stm32::serial
