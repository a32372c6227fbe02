#pragma once

#include <string>
#include <vector>

#include <liftbench/bench/images/boards.hpp>

#include "commands.hpp"
#include "template_files.hpp"

namespace liftbench::cli {

/// The kinds of controller that a project can be made for: `door`, `hall-button` and so on.
std::vector<std::string> controller_kinds();

/// Whether `--language` names C rather than C++. Throws UserError if it names neither.
bool is_plain_c(const std::string& language);

/// A new firmware project for a lift's controller. Throws UserError for an unknown kind or
/// language.
ProjectFiles project_files(const InitOptions& options);

/// What the templates need to know of the project's board: BOARD, CHIP and CHIP_NAME.
std::map<std::string_view, std::string> board_values(board::Model model);

}  // namespace liftbench::cli
