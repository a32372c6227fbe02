#pragma once

#include <string>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/run/run.hpp>

#include "support/files.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {

inline LiftRun scenario_spec(const std::string& yaml, const Options& options = {}) {
    const test::TempDir folder;
    return resolve_runs(of_lift(options), {folder.write("s.yaml", yaml)}).at(0);
}

inline Result run_scenario(const std::string& yaml, const Options& options = {}) {
    return run(scenario_spec(yaml, options));
}

/// Why the scenario is refused, from its line number on.
inline std::string refusal_of(const std::string& yaml) {
    const std::string error = test::error_of([&] { scenario_spec(yaml); });
    return error.substr(error.find("s.yaml:") == std::string::npos ? 0 : error.find("s.yaml:") + 7);
}

}  // namespace liftbench::bench
