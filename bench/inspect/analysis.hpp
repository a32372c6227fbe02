#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/inspect/known_bus.hpp>
#include <liftbench/bench/inspect/traffic_counts.hpp>

namespace liftbench::bench {

/// The user's timing options. Each is `TIME` for all messages, or `PATTERN=TIME`. A later option
/// overrides an earlier one. A period without a pattern is for the messages that have none.
struct TimingOptions {
    std::vector<std::string> periods;
    std::vector<std::string> jitters;
    std::vector<std::string> deadlines;
};

/// Whether a bus meets its deadlines.
struct Analysis {
    struct Row {
        TimedMessage message;
        Duration frame_time{0};
        /// Nothing if the row is not `analysed`, or has no bound.
        std::optional<Duration> response;
        std::optional<Duration> to_end_of_frame;
        const TrafficCounts::Row* measured = nullptr;
        std::vector<std::string_view> findings;  ///< where the measurements contradict the analysis

        /// Why `response` is only the least that the bound can be. Empty if it is proved.
        std::string unproved;

        bool analysed() const { return message.timing.period != never; }
        Duration deadline() const { return message.deadline.value_or(message.timing.period); }
        bool misses() const { return analysed() && response.value_or(never) > deadline(); }

        /// Whether it meets its deadline, or nothing if that is not known.
        std::optional<bool> schedulable() const;

        /// The longest that can pass between the ends of two of its frames.
        std::optional<Duration> gap_bound() const;
        bool gap_exceeds_bound() const;
    };

    /// `traffic` may be null, and must outlive this. Throws UserError.
    Analysis(const KnownBus& bus, const TimingOptions& options,
             const TrafficCounts::Channel* traffic);

    /// Each finding that a row can have.
    static constexpr std::array<std::string_view, 5> findings{
        "gap over its bound", "fell silent", "never seen", "too frequent", "longer than declared"};

    /// False if a row can miss its deadline. Nothing if a row is unproved, or none is analysed.
    std::optional<bool> schedulable() const;

    std::uint32_t bitrate = 0;
    std::uint32_t data_bitrate = 0;
    std::vector<Row> rows;  ///< in order of priority
    double load = 0;
    std::optional<std::uint32_t> lowest_bitrate;

    const TrafficCounts::Channel* measured = nullptr;
    /// Seen in the traffic, but not the data frames of any message.
    std::vector<const TrafficCounts::Row*> other_ids;

    /// What the bounds leave out or take for granted, in sentences.
    std::vector<std::string> caveats;
};

std::string analysis_text(const Analysis& analysis);

/// The analysis as one JSON object, on one line.
std::string analysis_json(const Analysis& analysis);

}  // namespace liftbench::bench
