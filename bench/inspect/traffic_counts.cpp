#include <liftbench/bench/inspect/traffic_counts.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/fd_bits.hpp>

namespace liftbench::bench {
namespace {

/// The stamps of sent and received frames can be this far out of order.
constexpr Duration greatest_disorder = 1s;

void add_within_limit(Duration& total, Duration more) {
    total = std::min(total, latest_log_time) + std::min(more, latest_log_time);
}

Duration time_on_bus(const LogFrame& frame, TrafficCounts::Bitrates rates) {
    return frame.fd ? fd_bits(frame).time(rates.nominal, rates.data)
                    : bit_times(frame_bits(frame.classic()), rates.nominal);
}

Duration busy_time(TrafficCounts::Channel& channel, const LogFrame& frame) {
    const std::optional<Time> time = frame.timed ? std::optional{frame.time} : std::nullopt;
    if (frame.is_error()) return channel.error_time.error_seen(time, frame.classic());
    const Duration length = time_on_bus(frame, channel.rates);
    channel.error_time.frame_ended(time, length);
    return length;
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

TrafficCounts::Channel& TrafficCounts::channel_of(const LogFrame& frame) {
    const auto known = channels_.find(frame.channel);
    if (known != channels_.end()) return known->second;
    return channels_.try_emplace(frame.channel, bitrates_of_(frame.channel)).first->second;
}

void TrafficCounts::add(const LogFrame& frame, bool listed) {
    Channel& channel = channel_of(frame);
    ++(frame.is_error() ? channel.errors : channel.frames);
    const Duration own = busy_time(channel, frame);
    channel.busy += own;
    if (frame.timed) {
        const Duration step = channel.latest ? frame.time - *channel.latest : own;
        if (step >= Duration{0}) add_within_limit(channel.span, step);
        if (step >= Duration{0} || step < -greatest_disorder) channel.latest = frame.time;
    }
    if (listed) list(channel, frame, {});
}

void TrafficCounts::add(const Transfer& transfer) {
    list(channel_of(transfer.head), transfer.head, transfer.data);
}

void TrafficCounts::list(Channel& channel, const LogFrame& frame,
                         std::span<const std::uint8_t> transferred) {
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
    row.transferred.assign(transferred.begin(), transferred.end());
}

}  // namespace liftbench::bench
