#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/hunt/coverage.hpp>
#include <liftbench/bench/hunt/improviser.hpp>
#include <liftbench/bench/hunt/journal.hpp>

namespace liftbench::bench::hunt {

/// How a run went, up to its first breach.
struct Played {
    Trial trial;  ///< what was really done. As a scenario it gives the same run
    std::optional<Breach> breach;
    Duration simulated{0};
    std::optional<Time> novel;  ///< when it last came to a combination that had not been seen
    bool interrupted = false;
};

/// Those who take part in a run, beside its trial. Each may be null.
struct Company {
    Improviser* improviser = nullptr;
    Coverage* coverage = nullptr;
    Seen* seen = nullptr;
};

/// Runs those of the trial's deeds that the referee allows. Throws UserError if the run cannot
/// begin.
Played play(const Ground& ground, const Trial& trial, Journal& journal,
            const Company& company = {});

/// Runs a scenario's text, just as `run` would with these options if it were in that file.
Played play_text(const std::string& text, const std::string& file, const Options& options,
                 Journal& journal);

}  // namespace liftbench::bench::hunt
