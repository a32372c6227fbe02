#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace liftbench::cli {

/// The kinds of controller that a project can be made for: `door`, `hall-button` and so on.
std::vector<std::string> controller_kinds();

/// The text of each file of a new firmware project, by its path there. Throws UserError for an
/// unknown kind or language.
std::map<std::filesystem::path, std::string> project_files(const std::string& kind,
                                                           const std::string& language);

}  // namespace liftbench::cli
