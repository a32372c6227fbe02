#pragma once

// The command line as data, from which the manual page and the shell completions are written.

#include <string>
#include <vector>

namespace liftbench::cli {

struct OptionUsage {
    std::vector<std::string> names;  ///< `-j` and `--jobs`; none if it is positional
    std::string value;               ///< such as `FILE`; empty for a flag
    std::string help;
    std::string default_value;
    bool required = false;
    bool repeats = false;
};

struct CommandUsage {
    std::string name;
    std::string summary;
    std::string footer;
    std::vector<OptionUsage> options;
};

/// The manual page, in roff.
std::string manual_page(const std::vector<CommandUsage>& commands);

/// Throws UserError for an unknown shell.
std::string completion_script(const std::vector<CommandUsage>& commands, const std::string& shell);

}  // namespace liftbench::cli
