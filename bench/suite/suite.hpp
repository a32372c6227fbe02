#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <liftbench/bench/rig/observer.hpp>
#include <liftbench/bench/scenario/run_driver.hpp>
#include <liftbench/bench/suite/folders.hpp>
#include <liftbench/bench/suite/outcome.hpp>
#include <liftbench/bench/suite/plan.hpp>

namespace liftbench::bench {

struct Tally {
    std::uint64_t pass = 0;
    std::uint64_t fail = 0;
    std::uint64_t invalid = 0;
    std::uint64_t skipped = 0;

    void count(Verdict verdict);
    std::uint64_t total() const { return pass + fail + invalid + skipped; }

    /// The suite's verdict. A failed run outranks a forbidden skip, which outranks an invalid run.
    Verdict verdict(bool no_skips) const;
};

struct SuiteSettings {
    std::size_t jobs = 1;
    bool until_fail = false;
    OutFolder* out = nullptr;

    /// The observers watch the runs that have the machine to themselves: real-time ones, and a lone
    /// one.
    std::vector<Observer*> observers;
    RunDriver* driver = nullptr;  ///< the driver of a lone run

    std::function<std::string(const Job&)> rerun;

    /// Called for each run in the plan's order, as soon as it and all before it have ended.
    std::function<void(const Outcome&)> report;
};

/// Runs a plan in worker processes, or its only run in this process. The caller must have called
/// `catch_interrupts`. Throws UserError if a run cannot begin or an output cannot be written; no
/// worker is left then.
Tally run_suite(const Plan& plan, const SuiteSettings& settings);

}  // namespace liftbench::bench
