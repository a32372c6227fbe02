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

    void add_ping(Time sent, std::uint32_t cycles, Time answered) {
        pings_.at(count_++ % pings_.size()) = {answered - sent, sent + (answered - sent) / 2,
                                               cycles};
        best_ = std::ranges::min(pings_, {}, &Ping::round_trip);
    }

    bool is_set() const { return count_ > 0; }

    /// `cycles` must lie within some seconds of the last ping.
    Time time_of(std::uint32_t cycles) const {
        return best_.time + Duration{1s} * static_cast<std::int32_t>(cycles - best_.cycles) / hz_;
    }

private:
    struct Ping {
        Duration round_trip = never;
        Time time{0};
        std::uint32_t cycles = 0;
    };

    std::int64_t hz_;
    std::array<Ping, 32> pings_{};  // few enough that the two clocks hardly drift meanwhile
    std::size_t count_ = 0;
    Ping best_;
};

}  // namespace liftbench::bench
