#include <liftbench/bench/inspect/traffic_counts.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/host/response_time.hpp>

namespace liftbench::bench {
namespace {

/// The stamps of sent and received frames can be this far out of order.
constexpr Duration greatest_disorder = 1s;

void add_within_limit(Duration& total, Duration more) {
    total = std::min(total, latest_log_time) + std::min(more, latest_log_time);
}

}  // namespace

std::optional<Duration> TrafficCounts::Row::period() const {
    if (gaps == 0) return std::nullopt;
    return total_gap / static_cast<std::int64_t>(gaps);
}

std::optional<double> TrafficCounts::Channel::load() const {
    if (frames + errors < 2 || span == Duration{0}) return std::nullopt;
    return static_cast<double>(busy.count()) / static_cast<double>(span.count());
}

std::uint64_t TrafficCounts::key_of(FrameId id) {
    return id.valid() ? id.arbitration_key() : UINT64_MAX;
}

Duration TrafficCounts::busy_time(const LogFrame& frame) {
    ErrorTime& errors = error_times_.try_emplace(frame.channel, bitrate_).first->second;
    const std::optional<Time> time = frame.timed ? std::optional{frame.time} : std::nullopt;
    if (frame.is_error()) return errors.error_seen(time, frame.classic());
    const Duration length = length_of(frame);
    errors.frame_ended(time, length);
    return length;
}

Duration TrafficCounts::length_of(const LogFrame& frame) const {
    if (!frame.fd) return bit_times(frame_bits(frame.classic()), bitrate_);
    return worst_case_time({.id = frame.id,
                            .length = fd_lengths.at(fd_dlc(frame.length)),
                            .fd = true,
                            .data_bitrate = frame.switches_bitrate ? data_bitrate_ : 0},
                           bitrate_);
}

void TrafficCounts::add(const LogFrame& frame, bool listed) {
    Channel& channel = channels_[frame.channel];
    ++(frame.is_error() ? channel.errors : channel.frames);
    const Duration own = busy_time(frame);
    channel.busy += own;
    if (frame.timed) {
        const Duration step = channel.latest ? frame.time - *channel.latest : own;
        if (step >= Duration{0}) add_within_limit(channel.span, step);
        if (step >= Duration{0} || step < -greatest_disorder) channel.latest = frame.time;
    }
    if (!listed) return;

    const std::uint64_t key = key_of(frame.id);
    if (rows_ == most_rows && !channel.rows.contains(key)) {
        ++channel.unlisted;
        return;
    }
    Row& row = channel.rows[key];
    rows_ += row.count == 0 ? 1 : 0;
    if (row.count++ > 0 && frame.timed && row.latest.timed && frame.time >= row.latest.time) {
        const Duration gap = frame.time - row.latest.time;
        ++row.gaps;
        add_within_limit(row.total_gap, gap);
        row.shortest_gap = std::min(row.shortest_gap, gap);
        row.longest_gap = std::max(row.longest_gap, gap);
    }
    row.longest = std::max(row.longest, frame.length);
    row.latest = frame;
}

}  // namespace liftbench::bench
