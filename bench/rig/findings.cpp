#include <algorithm>
#include <utility>

#include <liftbench/bench/rig/findings.hpp>

namespace liftbench::bench {

Findings::Findings(const sim::Simulator& simulator, sim::Channels& channels, Clock clock)
    : simulator_{simulator},
      clock_{std::move(clock)},
      writer_{channels, violation_channel, {.timing = sim::Timing::events}},
      reader_{channels, violation_channel, [this](const auto& found) { keep(found.value); }} {}

void Findings::set_strictness(const std::string& monitor, Strictness strictness) {
    accounts_[monitor].strictness = strictness;
}

void Findings::report(std::string_view monitor, Cause cause, std::string detail,
                      Severity severity) {
    Account& account = accounts_[std::string{monitor}];
    if (account.strictness == Strictness::off) return;
    const bool expected = account.awaited > 0;
    if (account.strictness == Strictness::warn || expected) severity = Severity::warning;
    const std::size_t count = ++(severity == Severity::error ? account.errors : account.warnings);
    writer_.write(simulator_.now(), {std::string{monitor}, clock_(), std::move(detail), severity,
                                     expected, count > kept_per_monitor, std::move(cause)});
}

void Findings::keep(const Violation& violation) {
    if (violation.omitted) {
        ++omitted_;
    } else {
        violations_.push_back(violation);
    }
}

void Findings::report_service(std::string_view monitor, Cause cause, std::string detail,
                              const Dependence& dependence, Duration lasted) {
    report_service(monitor, std::move(cause), std::move(detail),
                   grace_.forgives(dependence, lasted) ? Severity::warning : Severity::error);
}

void Findings::report_service(std::string_view monitor, Cause cause, std::string detail,
                              Severity severity) {
    if (in_service_) report(monitor, std::move(cause), std::move(detail), severity);
}

bool Findings::enforces(std::string_view monitor) const {
    return account_of(monitor).strictness == Strictness::fail;
}

void Findings::await(std::string_view monitor) { ++accounts_[std::string{monitor}].awaited; }

void Findings::excuse(std::string_view monitor) {
    Account& account = accounts_[std::string{monitor}];
    --account.awaited;
    ++account.excuses;
    account.warnings += std::exchange(account.errors, 0);
    for (Violation& violation : violations_) {
        if (violation.monitor != monitor) continue;
        violation.severity = Severity::warning;
        violation.expected = true;
    }
}

const Findings::Account& Findings::account_of(std::string_view monitor) const {
    static constexpr Account untouched;
    const auto found = accounts_.find(monitor);
    return found == accounts_.end() ? untouched : found->second;
}

std::size_t Findings::excuses(std::string_view monitor) const {
    return account_of(monitor).excuses;
}

std::size_t Findings::trips(std::string_view monitor) const {
    const Account& account = account_of(monitor);
    return account.errors + account.warnings;
}

bool Findings::failed() const {
    return std::ranges::any_of(accounts_, [](const auto& each) { return each.second.errors > 0; });
}

}  // namespace liftbench::bench
