#pragma once

#include <optional>
#include <string>

#include <liftbench/bench/spec/condition.hpp>

namespace liftbench::bench {

/// A rule as a file has it, before its signals are known.
struct RuleText {
    std::string name;
    std::string when;  ///< if empty, the rule applies throughout
    std::string then;
    Duration within{0};
    Location where;
    Location when_at;
    Location then_at;
};

/// Once `when` has been true for `within`, `then` must be true until `when` ends.
struct Rule {
    /// Throws InputError.
    Rule(const RuleText& written, const SignalScope& scope)
        : text{written}, then{written.then, scope, written.then_at} {
        if (!written.when.empty()) when.emplace(written.when, scope, written.when_at);
    }

    RuleText text;
    std::optional<Condition> when;
    Condition then;
};

}  // namespace liftbench::bench
