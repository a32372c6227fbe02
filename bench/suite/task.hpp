#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <liftbench/bench/rig/observer.hpp>
#include <liftbench/bench/scenario/run_driver.hpp>
#include <liftbench/bench/suite/outcome.hpp>
#include <liftbench/bench/suite/plan.hpp>

namespace liftbench::bench {

/// A job, and what becomes of its recording.
struct Task {
    Job job;
    std::string label;  ///< the run's name, and what tells it from its repeats
    std::string rerun;

    /// The recording's path. If empty, the recording is named when it turns out to be needed.
    std::filesystem::path recording;
    bool in_cache = true;  ///< if not, the recording is in the folder of `--out`

    /// Where the report of a recording that stays is written, if anywhere.
    std::filesystem::path report;

    /// If this is false, the recording stays only if something went wrong.
    bool always_recorded = false;

    /// The observers of the run. If there are none, `Outcome::messages` has what they would have
    /// shown.
    std::vector<Observer*> observers;
    RunDriver* driver = nullptr;
};

/// Runs the task in this process.
Outcome run_task(const Task& task);

/// The outcome of a task that gave no result, for this reason.
Outcome abandon(const Task& task, Outcome::Trouble trouble, const std::string& reason);

}  // namespace liftbench::bench
