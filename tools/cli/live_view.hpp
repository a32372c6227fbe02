#pragma once

#include <string>
#include <vector>

#include <liftbench/bench/live/live_run.hpp>
#include <liftbench/bench/suite/suite.hpp>

#include "commands.hpp"

namespace liftbench::cli {

/// What `--live` adds to `run`.
class LiveView {
public:
    /// Checks the options, begins to listen, and joins the only run of `specs`. A rest-bus that was
    /// given no duration loses its default one. Throws UserError.
    LiveView(std::vector<bench::RunSpec>& specs, const bench::Options& options,
             const RunOptions& run);

    /// Prints the URL, and then does what `run_suite` does.
    bench::Tally run(const std::string& program, const bench::Plan& plan,
                     bench::SuiteSettings settings);

private:
    const RunOptions& run_;
    std::vector<std::string> rerun_options_;
    bench::live::LiveRun live_;
};

}  // namespace liftbench::cli
