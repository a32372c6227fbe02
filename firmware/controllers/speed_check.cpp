#include <algorithm>
#include <cstdlib>

#include <liftbench/firmware/controllers/motion.hpp>
#include <liftbench/firmware/controllers/speed_check.hpp>

namespace liftbench::firmware {
namespace {

/// A working sensor shows a change of speed within this time, even over a late link.
constexpr Duration speed_patience = 200ms;

/// Covers the speed that the car can gain meanwhile, and a clock that runs fast.
constexpr Duration braking_margin = speed_patience + 300ms;

}  // namespace

// Under a low jerk limit, a reading in whole mm/s stands still while the acceleration passes zero.
SpeedCheck::SpeedCheck(const Ratings& ratings)
    : ratings_{ratings}, patience_{std::max(speed_patience, 3 * time_under_jerk(ratings, 1))} {}

void SpeedCheck::update(Time now, std::int32_t speed_mm_s, Speed commanded) {
    const bool changed = speed_mm_s != speed_mm_s_;
    const bool stops_at_once = ratings_.instant_stop && commanded == Speed::stop && speed_mm_s == 0;
    const bool jumped = changed && !stops_at_once &&
                        std::abs(speed_mm_s - speed_mm_s_.value_or(speed_mm_s)) >
                            distance_mm(ratings_.acceleration_mm_s2, speed_patience);
    if (changed || commanded != commanded_) unchanged_since_ = now;
    now_ = now;
    speed_mm_s_ = speed_mm_s;
    commanded_ = commanded;

    if (jumped || (now - unchanged_since_ >= patience_ && !fits_command())) {
        doubt_until_ =
            std::max(now, slow_by_) + braking_time(ratings_, ratings_.slow_mm_s) + braking_margin;
    } else if (commanded == Speed::fast || (changed && speed_mm_s > ratings_.slow_mm_s)) {
        slow_by_ = now + braking_time(ratings_, speed_mm_s - ratings_.slow_mm_s) + braking_margin;
    }
}

bool SpeedCheck::fits_command() const {
    const auto reads = [&](std::int32_t mm_s) {
        return std::abs(speed_mm_s_.value_or(0) - mm_s) <= 1;
    };
    switch (commanded_) {
    case Speed::stop: break;
    case Speed::level: return reads(ratings_.level_mm_s);
    case Speed::slow: return reads(ratings_.slow_mm_s);
    case Speed::fast:  // a hot motor gives only Slow
        return reads(ratings_.fast_mm_s) || reads(ratings_.slow_mm_s);
    }
    return reads(0);
}

}  // namespace liftbench::firmware
