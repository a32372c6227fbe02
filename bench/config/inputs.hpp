#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/config/resolve.hpp>

namespace liftbench::bench {

/// The run that a client will direct: of one scenario or work file, or else of an idle plant.
/// Throws UserError.
RunSpec resolve_served(const Options& options, const std::optional<std::string>& input);

}  // namespace liftbench::bench
