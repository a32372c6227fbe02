#include <algorithm>
#include <cmath>

#include <liftbench/plant/lift/trip_time.hpp>

namespace liftbench::plant {
namespace {

Duration as_duration(double seconds) {
    return std::chrono::ceil<Duration>(std::chrono::duration<double>{seconds});
}

}  // namespace

Duration flight_time(const DriveSettings& drive, double metres, double top_speed) {
    const double peak = std::min(top_speed, std::sqrt(metres * drive.acceleration));
    if (peak <= 0) return Duration{0};
    const double easing = drive.jerk > 0 ? 2 * drive.acceleration / drive.jerk : 0;
    return as_duration(metres / peak + peak / drive.acceleration + easing);
}

Duration longest_trip_time(const Building& building, double metres) {
    const DriveSettings& drive = building.drive;
    const HoistwaySettings& hoistway = building.hoistway;
    // A drive may slow down a second early, and misjudge its place by two marks.
    const double creep = std::min(metres, drive.fast + 2 * hoistway.mark_spacing + 1);
    const double landing = std::min(metres, 2 * hoistway.floor_zone + hoistway.mark_spacing);
    return flight_time(drive, metres, drive.fast) + flight_time(drive, creep, drive.slow) +
           flight_time(drive, landing, drive.level) + 10s;
}

}  // namespace liftbench::plant
