#pragma once

#include <string>

#include "dbc_node.hpp"

namespace liftbench::cli {

/// A new project's first test, which sets a signal that the node receives, expects a message that
/// it sends, and waits until each of its messages has been due. A step is left out if the DBC has
/// nothing for it.
struct FirstChecks {
    std::string steps;       ///< of a scenario
    std::string statements;  ///< of a Python test
};

FirstChecks first_checks(const DbcNode& node);

}  // namespace liftbench::cli
