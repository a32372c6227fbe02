#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/bench/spec/signal.hpp>

namespace liftbench::bench {

/// A signal against a number in its own unit, or against another signal.
struct Comparison {
    /// The outcomes that make the comparison true.
    struct Relation {
        bool less = false;
        bool equal = false;
        bool greater = false;
    };

    Signal signal;
    Relation relation;
    std::optional<Signal> other;
    long double number = 0;  ///< with `other`, the factor that turns its unit into that of `signal`
};

/// Three-valued logic. With the values in this order, `and` is the least of its operands, and `or`
/// the greatest.
enum class Truth : std::uint8_t { no, unknown, yes };

/// Comparisons joined by `and`, `or` and `not`.
class Condition {
public:
    static constexpr std::size_t max_length = 2000;
    static constexpr int max_depth = 32;

    /// Reads a signal. Gives nothing for a signal that is unknown.
    using Read = std::function<std::optional<long double>(const Signal&)>;

    /// Throws InputError.
    Condition(std::string_view text, const SignalScope& scope, const Location& where);

    const std::string& text() const { return text_; }
    const Location& where() const { return where_; }
    const std::vector<Comparison>& comparisons() const { return comparisons_; }

    /// The condition's signals, each once, in the order written.
    std::vector<Signal> signals() const;

    /// Evaluates the condition. The result is unknown if it depends on an unknown signal.
    Truth judge(const Read& read) const;

private:
    class Parser;

    /// The operations are stored in postfix order. Each `compare` takes the next comparison.
    enum class Operation : std::uint8_t { compare, both, either, negate };

    std::string text_;
    Location where_;
    std::vector<Comparison> comparisons_;
    std::vector<Operation> operations_;
};

}  // namespace liftbench::bench
