#include <algorithm>
#include <map>
#include <numeric>

#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/response_time.hpp>

namespace liftbench {
namespace {

/// A busy period longer than this is as good as endless, and would take as long to examine.
constexpr Duration longest_busy_period = 60s;

/// The bus time that messages claim in each period, by period and jitter. Real buses have few
/// distinct pairs.
using Demands = std::map<std::pair<Duration, Duration>, Duration>;

std::int64_t releases(Duration period, Duration jitter, Duration window) {
    return (window + jitter + period - Duration{1}) / period;
}

/// The least t >= start with t = base + the bus time that is claimed within t + slack.
std::optional<Duration> fixed_point(const Demands& demands, Duration base, Duration start,
                                    Duration slack) {
    for (Duration t = start; t <= longest_busy_period;) {
        Duration next = base;
        for (const auto& [timing, time] : demands)
            next += releases(timing.first, timing.second, t + slack) * time;
        if (next == t) return t;
        t = next;
    }
    return std::nullopt;
}

/// `level` has the message itself, and all that it cannot overtake.
std::optional<Duration> response_time(const PeriodicMessage& message, Demands level,
                                      Duration blocking, std::uint32_t bitrate) {
    const Duration own = worst_case_time(message, bitrate);
    const std::optional<Duration> busy = fixed_point(level, blocking, own, Duration{0});
    if (!busy) return std::nullopt;

    level[{message.period, message.jitter}] -= message.per_period * own;
    Duration worst{0};
    Duration waited{0};
    for (std::int64_t q = 0; q < releases(message.period, message.jitter, *busy); ++q) {
        const Duration base = blocking + ((q + 1) * message.per_period - 1) * own;
        const std::optional<Duration> wait =
            fixed_point(level, base, std::max(base, waited), bit_times(1, bitrate));
        if (!wait) return std::nullopt;
        waited = *wait;
        worst = std::max(worst, message.jitter + waited - q * message.period + own);
    }
    return worst;
}

}  // namespace

// The fields of an FD frame are as Linux's can/length.h lists them. At worst a stuff bit follows
// the first five bits and then every fourth, up to the CRC field, whose stuff bits are fixed.
Duration worst_case_time(const PeriodicMessage& message, std::uint32_t bitrate) {
    if (!message.fd)
        return bit_times(worst_case_bits(message.id.is_extended(), message.length), bitrate);
    const int arbitration = message.id.is_extended() ? 36 : 17;  // up to BRS
    const int data = 5 + 8 * message.length;
    const int crc_field = message.length > 16 ? 4 + 21 + 7 : 4 + 17 + 6;
    const int early_stuff = (arbitration - 1) / 4;
    const int late_stuff = (arbitration + data - 1) / 4 - early_stuff;
    const int trailer = 1 + 2 + 7 + intermission_bits;
    return bit_times(arbitration + early_stuff + trailer, bitrate) +
           bit_times(data + late_stuff + crc_field, std::max(bitrate, message.data_bitrate));
}

std::vector<std::optional<Duration>> response_times(std::span<const PeriodicMessage> messages,
                                                    std::uint32_t bitrate, ResponseEnd end) {
    // Counted to the end of frame, the intermission belongs to the frame that follows it.
    const Duration shift =
        bit_times(end == ResponseEnd::end_of_frame ? intermission_bits : 0, bitrate);
    const auto key = [&](std::size_t i) { return messages[i].id.arbitration_key(); };
    std::vector<std::size_t> order(messages.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, key);
    std::vector<Duration> longest_from(order.size() + 1, shift);
    for (std::size_t at = order.size(); at-- > 0;) {
        longest_from[at] =
            std::max(longest_from[at + 1], worst_case_time(messages[order[at]], bitrate));
    }

    std::vector<std::optional<Duration>> responses(messages.size());
    Demands level;
    double load = 0;
    std::size_t lower = 0;  // where in `order` the lower priorities begin
    for (const std::size_t i : order) {
        for (; lower < order.size() && key(order[lower]) == key(i); ++lower) {
            const PeriodicMessage& peer = messages[order[lower]];
            if (peer.period == never) continue;
            level[{peer.period, peer.jitter}] += peer.per_period * worst_case_time(peer, bitrate);
            load += worst_case_load({&peer, 1}, bitrate);
        }
        if (load >= 1) break;
        if (messages[i].period == never) continue;
        if (const auto response = response_time(messages[i], level, longest_from[lower], bitrate))
            responses[i] = *response - shift;
    }
    return responses;
}

double worst_case_load(std::span<const PeriodicMessage> messages, std::uint32_t bitrate) {
    double load = 0;
    for (const PeriodicMessage& message : messages) {
        if (message.period == never) continue;
        load += message.per_period *
                static_cast<double>(worst_case_time(message, bitrate).count()) /
                static_cast<double>(message.period.count());
    }
    return load;
}

}  // namespace liftbench
