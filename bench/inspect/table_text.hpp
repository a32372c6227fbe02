#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/inspect/known_bus.hpp>
#include <liftbench/bench/inspect/traffic_counts.hpp>

namespace liftbench::bench {

/// Lines in columns. Each letter of `sides` is `<` or `>`, for a column set to the left or right.
std::vector<std::string> in_columns(const std::vector<std::vector<std::string>>& rows,
                                    std::string_view sides);

/// A duration in milliseconds with three decimals, or `-`.
std::string milliseconds_cell(std::optional<Duration> duration);

/// A bit rate in words: `250 kbit/s`.
std::string bitrate_words(std::uint32_t bitrate);

/// For each channel its load, and a row for each ID: count, period, longest gap and latest value.
/// `recent_loads`, by channel, stand in place of the loads since the start.
std::vector<std::string> counts_table(const TrafficCounts& counts, const KnownBuses& buses,
                                      const std::map<std::string_view, double>& recent_loads = {});

}  // namespace liftbench::bench
