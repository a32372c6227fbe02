#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

/// Turns an I/O board's counts of cycles into the bench's time. Of the last pings it trusts the one
/// that came back soonest, and takes the board to have answered that halfway.
class IoClock {
public:
    explicit IoClock(std::uint32_t hz = 1) : hz_{hz} {}

    /// The board's own time. Give it the counts in their order, none some seconds after the last.
    /// Unlike `time_of` it never jumps, so durations are taken from it.
    Time own_time(std::uint32_t cycles) {
        cycles_ += static_cast<std::int32_t>(cycles - static_cast<std::uint32_t>(cycles_));
        return Duration{1s} * (cycles_ / hz_) + Duration{1s} * (cycles_ % hz_) / hz_;
    }

    void add_ping(Time sent, Time own, Time answered) {
        const Duration round_trip = answered - sent;
        pings_.at(count_++ % pings_.size()) = {round_trip, sent + round_trip / 2 - own};
        ahead_ = std::ranges::min(pings_, {}, &Ping::round_trip).ahead;
    }

    bool is_set() const { return count_ > 0; }
    Time time_of(Time own) const { return own + ahead_; }

private:
    struct Ping {
        Duration round_trip = never;
        Duration ahead{0};  ///< of the bench's clock
    };

    std::int64_t hz_;
    std::int64_t cycles_ = 0;
    std::array<Ping, 32> pings_{};  // few enough that the two clocks hardly drift meanwhile
    std::size_t count_ = 0;
    Duration ahead_{0};
};

}  // namespace liftbench::bench
