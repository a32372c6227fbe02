#include <liftbench/bench/monitors/findings.hpp>

namespace liftbench::bench {

void Findings::report(std::string_view monitor, std::string detail) {
    const Violation violation{std::string{monitor}, clock_(), std::move(detail)};
    const bool kept = ++counts_[violation.monitor] <= kept_per_monitor;
    if (kept) {
        violations_.push_back(violation);
    } else {
        ++omitted_;
    }
    on_violation_(violation, kept);
}

void Findings::report_service(std::string_view monitor, std::string detail) {
    if (in_service_) report(monitor, std::move(detail));
}

}  // namespace liftbench::bench
