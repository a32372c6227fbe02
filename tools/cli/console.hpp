#pragma once

#include <chrono>
#include <memory>

#include <liftbench/bench/run/observer.hpp>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace liftbench::cli {

/// A run as its user meets it on standard error: warnings, the nodes' output, a line of progress
/// on a terminal, and Ctrl-C.
class Console final : public bench::Observer {
public:
    /// From now on SIGINT, SIGTERM and SIGHUP end the run in good order.
    Console();
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console();

    void violation(const bench::Violation& violation) override;
    void warning(std::string_view text) override;
    void waiting(std::string_view text) override;
    void node_output(Time time, std::string_view node, std::string_view line) override;
    void progress(const bench::Progress& progress) override;
    bool interrupted() override;

    /// In real time a run is long, so violations are shown as they happen.
    void show_violations(bool show) { show_violations_ = show; }
    void clear_progress();

private:
    std::shared_ptr<spdlog::logger> log_;
    bool terminal_;
    bool show_violations_ = false;
    bool progress_shown_ = false;
    std::chrono::steady_clock::time_point next_progress_;
};

}  // namespace liftbench::cli
