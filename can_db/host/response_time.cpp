#include <algorithm>
#include <numeric>

#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/bus_demand.hpp>
#include <liftbench/can_db/host/fd_bits.hpp>
#include <liftbench/can_db/host/response_time.hpp>

namespace liftbench {
namespace {

/// A busy period longer than this is as good as endless, and would take as long to examine.
constexpr Duration longest_busy_period = 60s;

BusDemand::Sender sender_of(const PeriodicMessage& message, std::uint32_t bitrate) {
    return {message.period, message.jitter, message.per_period * worst_case_time(message, bitrate)};
}

/// The least t >= start with t = needed(t).
template <typename Needed>
std::optional<Duration> fixed_point(Duration start, Needed needed) {
    for (Duration t = start; t <= longest_busy_period;) {
        const Duration next = needed(t);
        if (next == t) return t;
        t = next;
    }
    return std::nullopt;
}

/// `level` has the message itself, and all that it cannot overtake.
std::optional<Duration> response_time(const PeriodicMessage& message, BusDemand& level,
                                      Duration blocking, std::uint32_t bitrate) {
    const Duration own = worst_case_time(message, bitrate);
    const std::optional<Duration> busy =
        fixed_point(own, [&](Duration t) { return blocking + level.within(t); });
    if (!busy) return std::nullopt;

    const BusDemand::Sender itself = sender_of(message, bitrate);
    const Duration one_bit = bit_times(1, bitrate);
    Duration worst{0};
    Duration waited{0};
    for (std::int64_t q = 0; q < itself.releases(*busy); ++q) {
        const Duration base = blocking + ((q + 1) * message.per_period - 1) * own;
        const std::optional<Duration> wait = fixed_point(std::max(base, waited), [&](Duration t) {
            return base + level.within(t + one_bit) - itself.releases(t + one_bit) * itself.time;
        });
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
    const int crc_field = fd_crc_field_bits(message.length);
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

    // Each message that leaves the bus some time, with where its lower priorities begin in `order`.
    struct Level {
        std::size_t message = 0;
        std::size_t lower = 0;
        std::size_t senders = 0;
    };
    std::vector<Level> levels;
    std::vector<BusDemand::Sender> senders;
    double load = 0;
    std::size_t lower = 0;
    for (const std::size_t i : order) {
        for (; lower < order.size() && key(order[lower]) == key(i); ++lower) {
            const PeriodicMessage& peer = messages[order[lower]];
            load += worst_case_load({&peer, 1}, bitrate);
            if (peer.period != never && load < 1) senders.push_back(sender_of(peer, bitrate));
        }
        if (load >= 1) break;
        if (messages[i].period != never) levels.push_back({i, lower, senders.size()});
    }

    std::vector<std::optional<Duration>> responses(messages.size());
    BusDemand demand{std::move(senders)};
    for (const Level& level : levels) {
        demand.add_up_to(level.senders);
        if (const auto response =
                response_time(messages[level.message], demand, longest_from[level.lower], bitrate))
            responses[level.message] = *response - shift;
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
