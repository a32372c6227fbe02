#pragma once

// A lane is one of a hunt's independent searches. What it finds depends only on the seed, its
// number and how many runs it has had. It does not matter which workers ran them, or in how many
// tasks.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <liftbench/bench/hunt/coverage.hpp>
#include <liftbench/bench/hunt/worker_status.hpp>

namespace liftbench::bench::hunt {

/// A lane's first run with one kind of failure.
struct FoundFailure {
    RunFailure failure;
    Trial trial;
    std::uint64_t run = 0;  ///< counted through all lanes, from 1
    std::uint64_t count = 1;
    Duration cpu{0};  ///< the CPU time that the whole hunt had used by then
};

struct Lane {
    std::uint32_t number = 0;  ///< from 0
    std::uint64_t runs = 0;
    Duration simulated{0};
    Duration cpu{0};
    SeenSituations seen;
    std::vector<Trial> kept;  ///< trials to build on; each ends where it reached something new
    std::map<std::string, FoundFailure> finds;  ///< by the failure's name
    Coverage coverage;
};

/// A lane's part of the budget.
struct LaneBudget {
    std::uint64_t runs = UINT64_MAX;
    Duration simulated = never;

    bool spent_by(const Lane& lane) const {
        return lane.runs >= runs || lane.simulated >= simulated;
    }
};

/// What one worker is to do with a lane.
struct WorkerTask {
    std::uint32_t lanes = 1;
    LaneBudget share;
    Duration cpu{0};
    /// The runs that killed an earlier worker, by run number.
    std::map<std::uint64_t, FoundFailure> deaths;
};

/// Adds whole runs to the lane, until the task is over, there is a new failure, or the worker is
/// told to stop. Throws UserError if a run cannot begin.
void search(const HuntContext& context, const WorkerTask& task, Lane& lane, WorkerStatus& status);

}  // namespace liftbench::bench::hunt
