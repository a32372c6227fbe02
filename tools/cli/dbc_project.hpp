#pragma once

#include "commands.hpp"
#include "template_files.hpp"

namespace liftbench::cli {

/// A new firmware project for one node of a DBC. Throws UserError.
ProjectFiles dbc_project_files(const InitOptions& options);

}  // namespace liftbench::cli
