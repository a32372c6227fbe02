#pragma once

#include <algorithm>
#include <chrono>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench::live {

/// Holds virtual time back to a speed that a person can follow. A run that cannot keep up just
/// goes slower, and does not hurry afterwards.
class Pace {
public:
    using Wall = std::chrono::steady_clock::time_point;

    static constexpr double slowest = 0.01;
    static constexpr double fastest = 1e6;

    double speed() const { return speed_; }
    void set_speed(double speed) {
        speed_ = speed;
        due_ = {};
    }

    /// Pauses the run at `time`. With `never` the run does not pause.
    void run_until(Time time) { until_ = time; }
    bool paused(Time now) const { return now >= until_; }

    /// Whether the run must not yet go on from `now`.
    bool holds(Time now, Wall wall) const { return paused(now) || wall < due_; }

    /// The run goes on from `now`. Returns the time at which it must ask again.
    Time advance(Time now, Wall wall) {
        const Duration stride = speed_ < 0.5 ? 1ms : 10ms;
        Time next = (now / stride + 1) * stride;
        if (!paused(now)) next = std::min(next, until_);
        if (wall > due_ + 100ms) due_ = wall;
        due_ += from_seconds(to_seconds(next - now) / speed_);
        return next;
    }

private:
    double speed_ = 1;
    Time until_ = never;
    Wall due_;
};

}  // namespace liftbench::bench::live
