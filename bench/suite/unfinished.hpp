#pragma once

// Errors that stand in JUnit and in the index for what has not finished, so that a command that is
// killed or refused leaves nothing that looks like a pass.

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <liftbench/bench/results/junit.hpp>
#include <liftbench/bench/suite/plan.hpp>

namespace liftbench::bench {

struct Unfinished {
    JunitCases junit;
    std::string index;
};

/// One error, for a result that is invalid.
Unfinished unfinished(const Result& result, const std::string& label, const std::string& group);

/// A run in a suite's index.
std::string index_element(std::string_view label, const std::filesystem::path& link,
                          std::string_view result_json);

/// For a suite that stops early, after `last`: tells the index which requirements have runs that
/// never came.
Unfinished unreached(const Plan& plan, const Job& last);

/// The runs of a plan that are yet to be reported. If there are very many, the later ones share one
/// error.
class Backlog {
public:
    explicit Backlog(const Plan& plan);

    void remove_first();
    Unfinished errors() const;

private:
    void list_next();

    const Plan& plan_;
    std::optional<Job> next_;  // the first run that is not listed
    std::deque<Unfinished> listed_;
    std::uint64_t removed_ = 0;
};

}  // namespace liftbench::bench
