#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

struct Violation {
    std::string monitor;
    Time time{0};  ///< on the scenario's clock
    std::string detail;
};

/// The violations of one run. It keeps the first few of each monitor, and counts the rest.
class Findings {
public:
    static constexpr std::size_t kept_per_monitor = 20;

    using Clock = std::function<Time()>;
    using OnViolation = std::function<void(const Violation& violation, bool kept)>;

    Findings(Clock clock, OnViolation on_violation)
        : clock_{std::move(clock)}, on_violation_{std::move(on_violation)} {}

    void report(std::string_view monitor, std::string detail);

    /// Reports a broken service rule, unless service has ended.
    void report_service(std::string_view monitor, std::string detail);

    /// After the emergency brake, or a node's death, the lift cannot be blamed for poor service.
    void end_service() { in_service_ = false; }

    const std::vector<Violation>& violations() const { return violations_; }
    std::uint64_t omitted() const { return omitted_; }

private:
    Clock clock_;
    OnViolation on_violation_;
    bool in_service_ = true;
    std::map<std::string, std::size_t> counts_;
    std::vector<Violation> violations_;
    std::uint64_t omitted_ = 0;
};

}  // namespace liftbench::bench
