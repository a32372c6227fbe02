#pragma once

// How far the car needs to slow down, and where it is between the hoistway's marks.

#include <cstdint>
#include <optional>

#include <liftbench/can_db/core/layout.hpp>
#include <liftbench/firmware/controllers/sensors.hpp>

namespace liftbench::firmware {

/// From the drive's reading of the speed to the effect of the command based on it.
inline constexpr Duration drive_reaction_time = 30ms;

/// Whether the car ends a trip at Level. Without levelling it may stop straight from Slow, if that
/// is sure to leave it in the floor zone.
bool lands_at_level(const Ratings& ratings);

/// How far the car goes on from a reading of at most Level speed, if STOP is then commanded.
std::int32_t stopping_distance_mm(const Ratings& ratings, std::int32_t speed_mm_s);

/// The highest speed, up to Level, from which the car stops within a few millimetres.
std::int32_t creep_speed_mm_s(const Ratings& ratings);

/// How far from a floor the drive must leave Slow, for Level or for Stop.
std::int32_t landing_distance_mm(const Ratings& ratings);

/// How far from a floor the car must be, at this speed, for a command of Slow that takes effect
/// after `reaction` to still be in time. Assumes that the car accelerates until then.
std::int32_t slowing_distance_mm(const Ratings& ratings, std::int32_t speed_mm_s,
                                 Duration reaction);

/// How long the jerk limit takes to change a steady speed by this much, rounded up to milliseconds.
/// 0 where there is no limit.
Duration time_under_jerk(const Ratings& ratings, std::int32_t change_mm_s);

/// The longest that the car can take to lose this much speed, even if it is still accelerating.
Duration braking_time(const Ratings& ratings, std::int32_t change_mm_s);

constexpr std::int32_t distance_mm(std::int32_t speed_mm_s, Duration time) {
    return static_cast<std::int32_t>(speed_mm_s * time.count() / 1'000'000'000);
}

/// The car's position by dead reckoning from the drive's speed, held within what the sensors allow.
class Odometer {
public:
    explicit Odometer(const Config& config) : layout_{config.layout}, ratings_{config.ratings} {}

    void update(Time now, DriveSpeed speed, const Hoistway& hoistway, const LevelSensors& level);
    std::int32_t position_mm() const { return position_um_ / 1000; }

    /// CarLevelPosition is fresh, and fits the car's motion and AtFloor.
    bool reliable() const { return reliable_; }

    /// The speed has been wrong, so a mark that does not move is not to blame.
    void trust_marks() { mark_mm_.reset(); }

private:
    bool follow_marks(const Hoistway& hoistway, std::int32_t unreported_mm);
    void follow_zones(const Hoistway& hoistway, const LevelSensors& level,
                      std::int32_t unreported_mm);
    void confine(std::int32_t lowest_mm, std::int32_t highest_mm);

    const Layout& layout_;
    const Ratings& ratings_;
    Time updated_{0};
    std::int32_t velocity_mm_s_ = 0;
    std::int32_t position_um_ = 0;
    std::optional<std::int32_t> mark_mm_;
    std::int64_t held_back_um_ = 0;  ///< by that mark, since it came
    bool reliable_ = false;
};

}  // namespace liftbench::firmware
