#include <algorithm>

#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/response_time.hpp>

namespace liftbench {
namespace {

/// A busy period longer than this is as good as endless, and would take as long to examine.
constexpr Duration longest_busy_period = 60s;

Duration frame_time(const PeriodicMessage& message, std::uint32_t bitrate) {
    return bit_times(worst_case_bits(message.id.is_extended(), message.length), bitrate);
}

std::int64_t releases(const PeriodicMessage& message, Duration window) {
    return (window + message.jitter + message.period - Duration{1}) / message.period;
}

/// The least t >= start with t = base + the bus time that `messages` claim within t + slack.
std::optional<Duration> fixed_point(std::span<const PeriodicMessage> messages,
                                    std::uint32_t bitrate, Duration base, Duration start,
                                    Duration slack) {
    for (Duration t = start; t <= longest_busy_period;) {
        Duration next = base;
        for (const PeriodicMessage& message : messages) {
            next +=
                releases(message, t + slack) * message.per_period * frame_time(message, bitrate);
        }
        if (next == t) return t;
        t = next;
    }
    return std::nullopt;
}

std::optional<Duration> response_time(const PeriodicMessage& message,
                                      std::span<const PeriodicMessage> all, std::uint32_t bitrate,
                                      Duration least_blocking) {
    if (message.period == never) return std::nullopt;
    Duration blocking = least_blocking;
    std::vector<PeriodicMessage> level;  // the higher priorities, then the message itself
    for (const PeriodicMessage& other : all) {
        if (&other == &message) continue;
        if (other.id.arbitration_key() > message.id.arbitration_key()) {
            blocking = std::max(blocking, frame_time(other, bitrate));
        } else if (other.period != never) {
            level.push_back(other);
        }
    }
    level.push_back(message);
    if (worst_case_load(level, bitrate) >= 1) return std::nullopt;

    const Duration own = frame_time(message, bitrate);
    const std::optional<Duration> busy = fixed_point(level, bitrate, blocking, own, Duration{0});
    if (!busy) return std::nullopt;

    const std::span higher = std::span{level}.first(level.size() - 1);
    Duration worst{0};
    Duration waited{0};
    for (std::int64_t q = 0; q < releases(message, *busy); ++q) {
        const Duration base = blocking + ((q + 1) * message.per_period - 1) * own;
        const std::optional<Duration> wait =
            fixed_point(higher, bitrate, base, std::max(base, waited), bit_times(1, bitrate));
        if (!wait) return std::nullopt;
        waited = *wait;
        worst = std::max(worst, message.jitter + waited - q * message.period + own);
    }
    return worst;
}

}  // namespace

std::vector<std::optional<Duration>> response_times(std::span<const PeriodicMessage> messages,
                                                    std::uint32_t bitrate, ResponseEnd end) {
    // Counted to the end of frame, the intermission belongs to the frame that follows it.
    const Duration shift =
        bit_times(end == ResponseEnd::end_of_frame ? intermission_bits : 0, bitrate);
    std::vector<std::optional<Duration>> responses;
    for (const PeriodicMessage& message : messages) {
        const std::optional<Duration> response = response_time(message, messages, bitrate, shift);
        responses.push_back(response ? std::optional{*response - shift} : std::nullopt);
    }
    return responses;
}

double worst_case_load(std::span<const PeriodicMessage> messages, std::uint32_t bitrate) {
    double load = 0;
    for (const PeriodicMessage& message : messages) {
        if (message.period == never) continue;
        load += message.per_period * static_cast<double>(frame_time(message, bitrate).count()) /
                static_cast<double>(message.period.count());
    }
    return load;
}

}  // namespace liftbench
