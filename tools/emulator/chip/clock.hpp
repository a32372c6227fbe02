#pragma once

#include <cstdint>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::emulator {

using Ticks = std::int64_t;
inline constexpr Ticks no_tick = INT64_MAX;

/// Counts the ticks of a clock whose rate may change. A deadline that is kept in ticks stays right
/// when the clock speeds up, slows down or stops.
class Clock {
public:
    std::uint32_t hz() const { return static_cast<std::uint32_t>(hz_); }

    /// A rate of 0 stops the clock.
    void set(Time now, std::uint32_t hz) {
        if (hz == hz_) return;
        ticks_before_ = ticks_at(now);
        since_ = now;
        hz_ = hz;
    }

    /// The last tick that is not after `time`.
    Ticks ticks_at(Time time) const {
        const std::int64_t passed = (time - since_).count();
        return ticks_before_ + passed / second * hz_ + passed % second * hz_ / second;
    }

    Ticks first_tick_from(Time time) const {
        return time <= since_ ? ticks_before_ : ticks_at(time - 1ns) + 1;
    }

    Time time_of(Ticks tick) const {
        if (tick <= ticks_before_) return since_;
        if (tick == no_tick || hz_ == 0) return never;
        const Ticks ahead = tick - ticks_before_;
        return since_ + Duration{ahead / hz_ * second + (ahead % hz_ * second + hz_ - 1) / hz_};
    }

private:
    static constexpr std::int64_t second = 1'000'000'000;

    std::int64_t hz_ = 0;
    Time since_{0};
    Ticks ticks_before_ = 0;
};

}  // namespace liftbench::emulator
