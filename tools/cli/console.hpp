#pragma once

#include <chrono>
#include <memory>

#include <liftbench/bench/rig/observer.hpp>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace liftbench::cli {

/// A run as its user meets it on standard error: warnings, the nodes' output, and a line of
/// progress on a terminal.
class Console final : public bench::Observer {
public:
    Console();
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console();

    bool wants_frames() const override { return false; }
    void started(bench::Rig& rig) override;
    void pacing(bool on) override;
    void violation(const bench::Violation& violation) override;
    void warning(std::string_view text) override;
    void waiting(std::string_view text) override;
    void node_output(Time time, std::string_view node, std::string_view line) override;
    void progress(const bench::Progress& progress) override;

    /// Clears the progress line, even one that a worker's copy of this console has shown.
    void clear_line() const;

private:
    class Stream;

    void clear_progress();

    std::shared_ptr<Stream> stream_;
    std::shared_ptr<spdlog::logger> log_;
    bool terminal_;
    bool show_violations_ = false;  // shown as they happen, since a real-time run is long
    bool progress_shown_ = false;
    std::chrono::steady_clock::time_point next_progress_;
};

}  // namespace liftbench::cli
