#include <algorithm>
#include <cstdlib>
#include <utility>

#include <liftbench/firmware/controllers/motion.hpp>

namespace liftbench::firmware {
namespace {

/// The car runs this far at Slow, and this far at Level, to absorb the odometer's error.
constexpr std::int32_t slow_margin_mm = 30;
constexpr std::int32_t level_margin_mm = 11;

/// A creeping car stops within this distance of where a Level sensor changed.
constexpr std::int32_t creep_overrun_mm = 4;

/// The oldest that a position can be when it arrives, over and above its mailbox's age.
constexpr Duration position_latency = 60ms;

/// How far the marks and dead reckoning can differ while both work.
constexpr std::int32_t least_tolerance_mm = 200;

Duration time_to_change(std::int32_t amount, std::int32_t rate_per_s) {
    return Duration{std::int64_t{amount} * 1'000'000'000 / rate_per_s};
}

std::int32_t braking_distance_mm(const Ratings& ratings, std::int32_t from, std::int32_t to) {
    if (from <= to) return 0;
    Duration time = time_to_change(from - to, ratings.acceleration_mm_s2);
    if (ratings.jerk_mm_s3 != 0) {
        const Duration ramp = time_to_change(ratings.acceleration_mm_s2, ratings.jerk_mm_s3);
        const bool reaches_full_braking = time >= ramp;
        time =
            reaches_full_braking ? time + ramp : 2 * time_under_jerk(ratings, (from - to + 1) / 2);
    }
    return distance_mm((from + to + 1) / 2, time);
}

}  // namespace

Duration time_under_jerk(const Ratings& ratings, std::int32_t change_mm_s) {
    if (ratings.jerk_mm_s3 == 0) return Duration{0};
    const std::int64_t square = 2'000'000 * std::int64_t{change_mm_s} / ratings.jerk_mm_s3;
    std::int64_t root = 0;
    for (std::int64_t bit = 1 << 18; bit != 0; bit /= 2) {
        if ((root + bit) * (root + bit) <= square) root += bit;
    }
    return std::chrono::milliseconds{root + 1};
}

bool lands_at_level(const Ratings& ratings) {
    return ratings.levelling || (ratings.jerk_mm_s3 != 0 && !ratings.instant_stop) ||
           2 * distance_mm(ratings.slow_mm_s, drive_reaction_time) > ratings.floor_zone_mm;
}

std::int32_t stopping_distance_mm(const Ratings& ratings, std::int32_t speed_mm_s) {
    const Duration braking =
        ratings.instant_stop ? Duration{0} : time_to_change(speed_mm_s, ratings.acceleration_mm_s2);
    return distance_mm(speed_mm_s, drive_reaction_time + braking / 2);
}

std::int32_t creep_speed_mm_s(const Ratings& ratings) {
    std::int32_t speed = ratings.level_mm_s;
    while (stopping_distance_mm(ratings, speed) >= creep_overrun_mm) --speed;
    return speed;
}

std::int32_t landing_distance_mm(const Ratings& ratings) {
    if (lands_at_level(ratings)) {
        const std::int32_t overrun = stopping_distance_mm(ratings, ratings.level_mm_s);
        return distance_mm(ratings.slow_mm_s, drive_reaction_time) +
               braking_distance_mm(ratings, ratings.slow_mm_s, ratings.level_mm_s) +
               std::max<std::int32_t>(overrun - creep_overrun_mm, 0) + level_margin_mm;
    }
    return ratings.instant_stop ? 0 : braking_distance_mm(ratings, ratings.slow_mm_s, 0);
}

std::int32_t slowing_distance_mm(const Ratings& ratings, std::int32_t speed_mm_s,
                                 Duration reaction) {
    speed_mm_s = std::max(speed_mm_s, ratings.slow_mm_s);
    std::int32_t acceleration = ratings.acceleration_mm_s2;
    Duration ramp{0};  // the acceleration takes as long to die away as it took to build up
    if (ratings.jerk_mm_s3 != 0 && speed_mm_s < ratings.fast_mm_s) {
        ramp = std::min(time_to_change(acceleration, ratings.jerk_mm_s3),
                        time_under_jerk(ratings, speed_mm_s - ratings.slow_mm_s) + reaction);
        acceleration = distance_mm(ratings.jerk_mm_s3, ramp) + 1;
    }
    const std::int32_t gain = distance_mm(acceleration, reaction + ramp / 2);
    const std::int32_t peak = std::min(speed_mm_s + gain, std::max(ratings.fast_mm_s, speed_mm_s));
    const std::int32_t landing =
        ratings.levelling ? landing_distance_mm(ratings)
                          : std::max(landing_distance_mm(ratings), ratings.floor_zone_mm);
    return distance_mm(peak, reaction + ramp) +
           braking_distance_mm(ratings, peak, ratings.slow_mm_s) + slow_margin_mm + landing;
}

Duration braking_time(const Ratings& ratings, std::int32_t change_mm_s) {
    const std::int32_t acceleration = ratings.acceleration_mm_s2;
    // Under a jerk limit, acceleration takes a ramp to die away, and braking one at each end.
    const Duration ramps = ratings.jerk_mm_s3 == 0
                               ? Duration{0}
                               : 3 * time_to_change(acceleration, ratings.jerk_mm_s3);
    return time_to_change(change_mm_s, acceleration) + ramps;
}

void Odometer::update(Time now, DriveSpeed speed, const Hoistway& hoistway,
                      const LevelSensors& level) {
    const std::int32_t velocity = sign(speed.direction) * speed.speed_mm_s;
    position_um_ +=
        distance_mm(500 * (velocity + velocity_mm_s_), std::min<Duration>(now - updated_, 1s));
    velocity_mm_s_ = velocity;
    updated_ = now;
    reliable_ = hoistway.position().fresh();
    if (!reliable_) return;

    const std::int32_t unreported =
        distance_mm(velocity, hoistway.position().age() + position_latency);
    reliable_ = follow_marks(hoistway, unreported);
    if (speed.speed_mm_s <= ratings_.slow_mm_s) follow_zones(hoistway, level, unreported);
}

// The car has passed the mark, and when that was reported had not reached the next.
bool Odometer::follow_marks(const Hoistway& hoistway, std::int32_t unreported_mm) {
    const std::int32_t mark = hoistway.position().value();
    const std::int32_t spacing = ratings_.mark_spacing_mm;
    const std::int32_t tolerance_um = 1000 * std::max(2 * spacing, least_tolerance_mm);
    const bool first = !mark_mm_;
    const bool new_mark = std::exchange(mark_mm_, mark) != mark;
    if (new_mark) held_back_um_ = 0;
    if (held_back_um_ > tolerance_um) return false;  // the car moves, and the mark does not

    const std::int32_t reckoned_um = position_um_;
    const std::int32_t behind = mark - spacing + std::min<std::int32_t>(unreported_mm, 0);
    const std::int32_t ahead = mark + spacing + std::max<std::int32_t>(unreported_mm, 0);
    confine(velocity_mm_s_ >= ratings_.slow_mm_s ? mark : behind,
            velocity_mm_s_ <= -ratings_.slow_mm_s ? mark : ahead);

    const std::int64_t pull_um = std::int64_t{position_um_} - reckoned_um;
    if (std::abs(pull_um) > tolerance_um && !first &&
        std::abs(velocity_mm_s_) <= ratings_.slow_mm_s &&
        hoistway.senses(layout_.nearest(reckoned_um / 1000))) {
        position_um_ = reckoned_um;  // the mark has moved, and the car has not
        return false;
    }
    if (!new_mark && direction_of(pull_um) == direction_of(-velocity_mm_s_)) {
        held_back_um_ += std::abs(pull_um);
    }
    return true;
}

void Odometer::follow_zones(const Hoistway& hoistway, const LevelSensors& level,
                            std::int32_t unreported_mm) {
    const std::int32_t mark = hoistway.position().value();
    const Floor floor = layout_.nearest(mark);
    const std::int32_t sill = layout_.position_mm(floor);
    const std::int32_t zone = ratings_.floor_zone_mm;
    const bool at_rest = velocity_mm_s_ == 0;
    if (hoistway.at(floor)) {
        const std::int32_t reach = at_rest && ratings_.levelling && level.level() ? 0 : zone;
        confine(sill - reach + std::min<std::int32_t>(unreported_mm, 0),
                sill + reach + std::max<std::int32_t>(unreported_mm, 0));
        held_back_um_ = 0;
    } else if (at_rest && std::abs(position_mm() - sill) < zone && hoistway.has_landing(floor) &&
               hoistway.away_from(floor)) {
        // After a reset the side may be a guess. If it is wrong, the next mark says so.
        const bool above = mark == sill ? position_mm() > sill : mark > sill;
        position_um_ = 1000 * (above ? sill + zone : sill - zone);
    }
}

void Odometer::confine(std::int32_t lowest_mm, std::int32_t highest_mm) {
    const auto micrometres = [](std::int64_t mm) {
        return static_cast<std::int32_t>(std::clamp<std::int64_t>(mm, -2'000'000, 2'000'000) *
                                         1000);
    };
    position_um_ = std::clamp(position_um_, micrometres(lowest_mm), micrometres(highest_mm));
}

}  // namespace liftbench::firmware
