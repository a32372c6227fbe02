#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

enum class Severity : std::uint8_t { error, warning };

/// What a scenario makes of a monitor's rule.
enum class Strictness : std::uint8_t { fail, warn, off };

// The monitors that every plant has.
inline constexpr std::string_view health_monitor = "node-health";
inline constexpr std::string_view contract_monitor = "bus-contract";
inline constexpr std::string_view rule_monitor = "rule";

// The names that stand in for a monitor's when a scenario's own check has failed.
inline constexpr std::string_view always_monitor = "always";
inline constexpr std::string_view expect_monitor = "expect";

struct Monitor {
    std::string_view name;
    bool safety = false;  ///< the monitor halts the plant, and cannot be turned down
};

/// The way in which a monitor has tripped. Violations of one monitor with the same cause are of one
/// kind, however their places and figures differ.
struct Cause {
    std::string what;  ///< a fixed word for each way, such as `gap`
    std::string
        subject;  ///< a family of messages or a kind of controller, if that tells kinds apart

    bool operator==(const Cause&) const = default;
};

/// The cause of a node or a run that has stopped making progress.
inline constexpr std::string_view hang_cause = "hang";

struct Violation {
    std::string monitor;
    Time time{0};  ///< on the scenario's clock
    std::string detail;
    Severity severity = Severity::error;
    bool expected = false;  ///< the scenario expects it, which makes it a warning
    bool omitted = false;   ///< its monitor has tripped so often that the result only counts it
    Cause cause;
};

}  // namespace liftbench::bench
