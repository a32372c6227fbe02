#pragma once

#include <chrono>
#include <map>
#include <string_view>

#include <liftbench/bench/inspect/known_bus.hpp>
#include <liftbench/bench/inspect/traffic_counts.hpp>

namespace liftbench::cli {

/// Keeps the table of traffic counts on the terminal, and takes it off again at the end.
class LiveTable {
public:
    LiveTable(const bench::TrafficCounts& counts, const bench::KnownBuses& buses)
        : counts_{counts}, buses_{buses} {}

    /// Draws, if that is due.
    void refresh();
    void clear() const;

private:
    using Clock = std::chrono::steady_clock;

    const bench::TrafficCounts& counts_;
    const bench::KnownBuses& buses_;
    Clock::time_point drawn_ = Clock::now();
    Clock::time_point sampled_ = drawn_;
    bool shown_ = false;
    std::map<std::string_view, Duration> busy_;  // each channel's busy time when last sampled
    std::map<std::string_view, double> loads_;
};

}  // namespace liftbench::cli
