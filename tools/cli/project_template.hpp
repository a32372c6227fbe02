#pragma once

#include <string>
#include <vector>

#include "template_files.hpp"

namespace liftbench::cli {

/// The kinds of controller that a project can be made for: `door`, `hall-button` and so on.
std::vector<std::string> controller_kinds();

/// Whether `--language` names C rather than C++. Throws UserError if it names neither.
bool is_plain_c(const std::string& language);

/// A new firmware project for a lift's controller. Throws UserError for an unknown kind or
/// language.
ProjectFiles project_files(const std::string& kind, const std::string& language);

}  // namespace liftbench::cli
