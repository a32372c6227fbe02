#pragma once

#include <string>

#include <liftbench/bench/replay/replay.hpp>

namespace liftbench::bench::replay {

/// The report for a person, and as JSON. Both end with a line end.
std::string report_text(const Request& request, const Report& report);
std::string report_json(const Request& request, const Report& report);

}  // namespace liftbench::bench::replay
