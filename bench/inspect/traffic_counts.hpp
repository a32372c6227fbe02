#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include <liftbench/bench/inspect/error_time.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>

namespace liftbench::bench {

/// What has been seen of each ID on each channel. This object must not outlive the frames' source.
class TrafficCounts {
public:
    /// The most rows, for all channels together. Frames of further IDs count only as `unlisted`,
    /// and as load.
    static constexpr std::size_t most_rows = 65536;

    struct Row {
        LogFrame latest;
        std::uint64_t count = 0;
        std::uint8_t longest = 0;  ///< in bytes
        std::uint64_t gaps = 0;  ///< a frame with no timestamp, or with an earlier one, adds no gap
        Duration total_gap{0};
        Duration shortest_gap = never;
        Duration longest_gap{0};

        std::optional<Duration> period() const;
    };

    struct Channel {
        std::map<std::uint64_t, Row> rows;  ///< by `key_of`
        std::uint64_t frames = 0;
        std::uint64_t errors = 0;
        std::uint64_t unlisted = 0;
        Duration busy{0};
        /// The time since the start of the first frame; a jump back does not count.
        Duration span{0};
        std::optional<Time> latest;

        /// The share of the time that the bus was busy, errors included. FD frames count at their
        /// longest.
        std::optional<double> load() const;
    };

    TrafficCounts(std::uint32_t bitrate, std::uint32_t data_bitrate)
        : bitrate_{bitrate}, data_bitrate_{data_bitrate} {}

    /// A key that sorts IDs in order of priority, with all error frames last.
    static std::uint64_t key_of(FrameId id);

    /// Every frame loads the bus, but only one that is `listed` gets a row.
    void add(const LogFrame& frame, bool listed = true);

    const std::map<std::string_view, Channel>& channels() const { return channels_; }

private:
    Duration length_of(const LogFrame& frame) const;
    Duration busy_time(const LogFrame& frame);

    std::uint32_t bitrate_;
    std::uint32_t data_bitrate_;
    std::map<std::string_view, Channel> channels_;
    std::map<std::string_view, ErrorTime> error_times_;  // by channel
    std::size_t rows_ = 0;
};

}  // namespace liftbench::bench
