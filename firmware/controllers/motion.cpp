#include <algorithm>

#include <liftbench/firmware/controllers/motion.hpp>

namespace liftbench::firmware {
namespace {

/// The car runs this far at Slow, and this far at Level, to absorb the odometer's error.
constexpr std::int32_t slow_margin_mm = 60;
constexpr std::int32_t level_margin_mm = 25;

/// The oldest that a position can be when it arrives, over and above its mailbox's age.
constexpr Duration position_latency = 60ms;

Duration time_to_change(std::int32_t amount, std::int32_t rate_per_s) {
    return Duration{std::int64_t{amount} * 1'000'000'000 / rate_per_s};
}

/// How long constant jerk takes to change a steady speed by this much, rounded up to milliseconds.
Duration time_under_jerk(const Ratings& ratings, std::int32_t change_mm_s) {
    const std::int64_t square = 2'000'000 * std::int64_t{change_mm_s} / ratings.jerk_mm_s3;
    std::int64_t root = 0;
    for (std::int64_t bit = 1 << 18; bit != 0; bit /= 2) {
        if ((root + bit) * (root + bit) <= square) root += bit;
    }
    return std::chrono::milliseconds{root + 1};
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

std::int32_t landing_distance_mm(const Ratings& ratings) {
    if (ratings.levelling) {
        return braking_distance_mm(ratings, ratings.slow_mm_s, ratings.level_mm_s) +
               level_margin_mm;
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
    const std::int32_t landing = std::max(landing_distance_mm(ratings), ratings.floor_zone_mm);
    return distance_mm(peak, reaction + ramp) +
           braking_distance_mm(ratings, peak, ratings.slow_mm_s) + slow_margin_mm + landing;
}

void Odometer::update(Time now, DriveSpeed speed, const Hoistway& hoistway,
                      const LevelSensors& level) {
    const std::int32_t velocity = sign(speed.direction) * speed.speed_mm_s;
    position_um_ +=
        distance_mm(500 * (velocity + velocity_mm_s_), std::min<Duration>(now - updated_, 1s));
    velocity_mm_s_ = velocity;
    updated_ = now;
    if (!hoistway.position().fresh()) return;

    // The car has passed the mark, and when that was reported had not reached the next.
    const std::int32_t mark = hoistway.position().value();
    const std::int32_t spacing = ratings_.mark_spacing_mm;
    const std::int32_t since = distance_mm(velocity, hoistway.position().age() + position_latency);
    const bool cruising = speed.speed_mm_s >= ratings_.slow_mm_s;
    confine(cruising && velocity > 0 ? mark : mark - spacing + std::min<std::int32_t>(since, 0),
            cruising && velocity < 0 ? mark : mark + spacing + std::max<std::int32_t>(since, 0));

    const std::optional<Floor> floor = hoistway.floor();
    if (!floor || speed.speed_mm_s > ratings_.slow_mm_s) return;
    const bool exactly = ratings_.levelling && velocity == 0 && level.level();
    const std::int32_t reach = exactly ? 0 : ratings_.floor_zone_mm;
    const std::int32_t sill = layout_.position_mm(*floor);
    confine(sill - reach + std::min<std::int32_t>(since, 0),
            sill + reach + std::max<std::int32_t>(since, 0));
}

void Odometer::confine(std::int32_t lowest_mm, std::int32_t highest_mm) {
    const auto micrometres = [](std::int64_t mm) {
        return static_cast<std::int32_t>(std::clamp<std::int64_t>(mm, -2'000'000, 2'000'000) *
                                         1000);
    };
    position_um_ = std::clamp(position_um_, micrometres(lowest_mm), micrometres(highest_mm));
}

}  // namespace liftbench::firmware
