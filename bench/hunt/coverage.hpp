#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/bench/hunt/trial.hpp>
#include <liftbench/bench/monitors/findings.hpp>

namespace liftbench::bench::hunt {

/// How often runs came to each state, landing and monitor, and used each allowance.
class Coverage {
public:
    Coverage() = default;
    explicit Coverage(const Envelope& envelope);

    void count(Moments begun);
    void count(Landing opened) { ++counts_[landings_at + opened.index()]; }
    void count(const Violation& violation);
    void count(const Action& action) { ++counts_[entries_at + 2 * std::size_t{action.allowance}]; }

    /// The action was at work in these states.
    void met(const Action& action, Moments states) {
        counts_[entries_at + 2 * std::size_t{action.allowance} + 1] |= states;
    }

    void add(const Coverage& other);

    std::uint64_t of(Moment moment) const { return counts_[index_of(moment)]; }
    std::uint64_t of(Landing landing) const { return counts_[landings_at + landing.index()]; }
    std::uint64_t of(std::string_view monitor, Severity severity) const;
    std::uint64_t uses(std::size_t allowance) const { return counts_[entries_at + 2 * allowance]; }
    Moments states_met(std::size_t allowance) const {
        return static_cast<Moments>(counts_[entries_at + 2 * allowance + 1]);
    }

    /// For storing it.
    std::span<std::uint64_t> numbers() { return counts_; }
    std::span<const std::uint64_t> numbers() const { return counts_; }

private:
    static constexpr std::size_t landings_at = 32;
    static constexpr std::size_t monitors_at = landings_at + Landing::count;
    static constexpr std::size_t entries_at = monitors_at + 64;

    std::vector<std::uint64_t> counts_;
};

/// The combinations of state that a lane has seen, each as one bit by its hash.
class Seen {
public:
    static constexpr std::size_t bytes = std::size_t{16} << 10;

    /// True if it is new.
    bool add(std::uint64_t combination);

    std::string bits = std::string(bytes, '\0');
};

/// The safety chain's, and then the service rules'.
std::vector<std::string_view> all_monitors();

/// The state in which firmware could have broken this monitor's rule.
Moment test_of(std::string_view monitor);

}  // namespace liftbench::bench::hunt
