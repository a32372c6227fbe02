#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <liftbench/bench/inspect/error_time.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench::bench {

/// What has been seen of each ID on each channel. This object must not outlive the frames' source.
class TrafficCounts {
public:
    /// The most rows, for all channels together. Frames of further IDs count only as `unlisted`,
    /// and as load.
    static constexpr std::size_t most_rows = 65536;

    struct Row {
        LogFrame latest;
        std::vector<std::uint8_t> transferred;  ///< the bytes, if the latest was a transfer
        std::uint64_t count = 0;
        std::uint8_t longest = 0;  ///< in bytes
        std::uint64_t gaps = 0;  ///< a frame with no timestamp, or with an earlier one, adds no gap
        Duration total_gap{0};
        Duration shortest_gap = never;
        Duration longest_gap{0};

        std::optional<Duration> period() const;
    };

    struct Bitrates {
        std::uint32_t nominal = 0;
        std::uint32_t data = 0;
    };
    using BitratesOf = std::function<Bitrates(std::string_view channel)>;

    struct Channel {
        explicit Channel(Bitrates bitrates) : rates{bitrates}, error_time{bitrates.nominal} {}

        Bitrates rates;
        ErrorTime error_time;
        std::map<std::uint64_t, Row> rows;  ///< by `key_of`
        std::uint64_t frames = 0;
        std::uint64_t errors = 0;
        std::uint64_t unlisted = 0;
        Duration busy{0};
        /// The time since the start of the first frame; a jump back does not count.
        Duration span{0};
        std::optional<Time> latest;

        /// The share of the time that the bus was busy, errors included.
        std::optional<double> load() const;
    };

    explicit TrafficCounts(BitratesOf bitrates_of) : bitrates_of_{std::move(bitrates_of)} {}

    /// A key that sorts IDs in order of priority, with all error frames last.
    static std::uint64_t key_of(FrameId id);

    /// Every frame loads the bus, but only one that is `listed` gets a row.
    void add(const LogFrame& frame, bool listed = true);

    /// A transfer gets a row, and its frames have loaded the bus already.
    void add(const Transfer& transfer);

    const std::map<std::string_view, Channel>& channels() const { return channels_; }

private:
    Channel& channel_of(const LogFrame& frame);
    void list(Channel& channel, const LogFrame& frame, std::span<const std::uint8_t> transferred);

    BitratesOf bitrates_of_;
    std::map<std::string_view, Channel> channels_;

    std::size_t rows_ = 0;
};

}  // namespace liftbench::bench
