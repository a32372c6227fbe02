#pragma once

#include <functional>

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// Tells how flashing goes. A line that is `passing` is out of date as soon as the next comes.
using FlashLog = std::function<void(const std::string& line, bool passing)>;

/// The external nodes that `names` gives by their own names or their controllers'; with none, all
/// that can be flashed. Throws UserError if there are none.
std::vector<const NodeSpec*> nodes_to_flash(const RunSpec& run,
                                            const std::vector<std::string>& names);

/// Writes and verifies each node's image and configuration. Every image and tool is checked before
/// anything is erased. Throws UserError.
void flash_nodes(const RunSpec& run, const std::vector<const NodeSpec*>& nodes,
                 const FlashLog& log);

}  // namespace liftbench::bench
