#include <cmath>

#include <liftbench/plant/lift/building.hpp>

namespace liftbench::plant {

Ratings Building::ratings() const {
    const auto whole = [](double value) { return static_cast<std::int32_t>(std::lround(value)); };
    // Firmware that is told of more braking than there is overshoots.
    const auto at_most = [](double value) { return static_cast<std::int32_t>(value + 1e-6); };
    return {.fast_mm_s = whole(1000 * drive.fast),
            .slow_mm_s = whole(1000 * drive.slow),
            .level_mm_s = whole(1000 * drive.level),
            .acceleration_mm_s2 = at_most(1000 * drive.acceleration),
            .jerk_mm_s3 = at_most(1000 * drive.jerk),
            .floor_zone_mm = whole(1000 * hoistway.floor_zone),
            .mark_spacing_mm = whole(1000 * hoistway.mark_spacing),
            .capacity_tenth_lb = whole(10 * car.capacity),
            .levelling = hoistway.levelling,
            .instant_stop = drive.instant_stop};
}

}  // namespace liftbench::plant
