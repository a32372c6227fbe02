#pragma once

// The command lines of the programs that flash and reset a board.

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

using Command = std::vector<std::string>;

/// `file` holds the flash contents from the start of the flash. Its name must be one that we chose,
/// because OpenOCD reads names as Tcl.
Command openocd_flash(const FlashSpec& how, const std::string& file);
Command openocd_reset(const FlashSpec& how);
Command stm32flash(const FlashSpec& how, const std::string& file);

/// Whether the probe or the serial port that flashes one node could be the other's.
bool may_share_programmer(const NodeSpec& one, const NodeSpec& other);

/// The command that resets the node's board. Empty if the node is reset over the bus, or by its
/// power.
Command reset_command(const BenchSpec& bench, const NodeSpec& node);

/// Throws UserError unless the program can be started from `folder`. The error names the package
/// that has the program.
void require_program(const std::string& program, const std::filesystem::path& folder);

}  // namespace liftbench::bench
