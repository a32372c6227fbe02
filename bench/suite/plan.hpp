#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

struct Shard {
    std::uint64_t index = 1;  ///< from 1
    std::uint64_t count = 1;
};

/// Reads `I/N`. Throws UserError.
Shard parse_shard(std::string_view text);
inline std::string text_of(Shard shard) {
    return std::to_string(shard.index) + "/" + std::to_string(shard.count);
}

struct Selection {
    std::vector<std::string> only;
    std::vector<std::string> tags;
    std::optional<std::uint64_t> rounds = 1;  ///< nothing means without end
    bool vary_seed = false;
    Shard shard;
};

/// One run of a suite.
struct Job {
    const RunSpec* spec = nullptr;  ///< the run, except for its seed
    std::uint32_t seed = 0;
    std::uint64_t round = 0;   ///< from 0
    std::uint64_t number = 0;  ///< from 1, and the same in whichever shard it falls
};

/// The run's name, and what tells it from its repeats.
inline std::string label_of(const Job& job) {
    if (job.round == 0) return job.spec->name;
    return job.spec->name +
           (job.seed == job.spec->seed ? " (round " + std::to_string(job.round + 1)
                                       : " (seed " + std::to_string(job.seed)) +
           ")";
}

/// Which runs a suite has: each spec in the order given, and that again for each round.
class Plan {
public:
    /// Throws UserError if a pattern of `only` or `tags` fits no run.
    Plan(std::vector<RunSpec> specs, Selection selection);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    const std::vector<RunSpec>& specs() const { return specs_; }
    const Selection& selection() const { return selection_; }

    /// How many runs this shard has; nothing if they have no end.
    std::optional<std::uint64_t> size() const;

    /// The run after `previous`; after `Job{}`, the first.
    std::optional<Job> after(const Job& previous) const;

private:
    std::vector<RunSpec> specs_;
    Selection selection_;
    std::vector<std::size_t> ranks_;  // each spec's rank by file name, which decides its shard
};

}  // namespace liftbench::bench
