#pragma once

#include <functional>

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// Reports the progress of flashing. A `passing` line is out of date as soon as the next line
/// comes.
using FlashLog = std::function<void(const std::string& line, bool passing)>;

/// The external nodes that `names` selects, by node name or controller name. `NODE.io` selects
/// its I/O board. With no names, all nodes that can be flashed. Throws UserError if no node is
/// selected.
std::vector<NodeSpec> nodes_to_flash(const RunSpec& run, const std::vector<std::string>& names);

/// Writes and verifies each node's image and configuration. Every image and tool is checked before
/// anything is erased. Throws UserError.
void flash_nodes(const RunSpec& run, const std::vector<NodeSpec>& nodes, const FlashLog& log);

}  // namespace liftbench::bench
