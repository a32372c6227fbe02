#pragma once

// The command lines of the programs that flash and reset a board.

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

using Command = std::vector<std::string>;

/// `file` holds the flash contents from the start of the flash. Its name must be one that we chose,
/// because OpenOCD reads names as Tcl.
Command openocd_flash(const FlashSpec& how, board::Model model, const std::string& file);
Command stm32flash(const FlashSpec& how, const std::string& file);

/// Has stm32flash only ask the ROM's loader which chip it is.
Command stm32flash_query(const FlashSpec& how);

/// What a tool's output says of the chip, with the fix: that it is protected, or another one.
std::optional<std::string> chip_trouble_in(std::string_view output, const FlashSpec& how,
                                           board::Model model);

/// Whether the probe or the serial port that flashes one node could be the other's.
bool may_share_programmer(const NodeSpec& one, const NodeSpec& other);

/// The command that resets the node's board. Empty if the node is reset over the bus, by its
/// power, or by an I/O board.
Command reset_command(const BenchSpec& bench, const NodeSpec& node);

/// Throws UserError unless the program can be started from `folder`. The error names the package
/// that has the program.
void require_program(const std::string& program, const std::filesystem::path& folder);

}  // namespace liftbench::bench
