#include <algorithm>
#include <cmath>

#include <liftbench/plant/lift/drive_profile.hpp>

namespace liftbench::plant {

double target_velocity(const DriveSettings& drive, DriveCommand command) {
    switch (command.effective_speed()) {
    case Speed::stop: break;
    case Speed::level: return sign(command.direction) * drive.level;
    case Speed::slow: return sign(command.direction) * drive.slow;
    case Speed::fast: return sign(command.direction) * drive.fast;
    }
    return 0;
}

std::vector<sim::Ramp> plan_drive(const DriveSettings& drive, double velocity, double acceleration,
                                  double target) {
    std::vector<sim::Ramp> ramps;
    const auto go = [&](double to, double jerk) {
        for (const sim::Ramp& ramp :
             sim::plan_speed_change(velocity, acceleration, to, {drive.acceleration, jerk})) {
            ramps.push_back(ramp);
        }
        velocity = to;
        acceleration = 0;
    };

    if (drive.instant_stop && target == 0) {
        if (std::abs(velocity) > drive.slow) go(std::copysign(drive.slow, velocity), drive.jerk);
        ramps.push_back({});
        return ramps;
    }
    const auto limited = [&](double v) { return drive.jerk > 0 && std::abs(v) > drive.level; };
    if (limited(velocity) && velocity * acceleration < 0) {
        // Braking that was not the drive's own may be too hard to ease off before Level speed.
        const double most = std::sqrt(2 * drive.jerk * (std::abs(velocity) - drive.level));
        acceleration = std::clamp(acceleration, -most, most);
    }
    if (limited(velocity) && !(limited(target) && target * velocity > 0)) {
        go(std::copysign(drive.level, velocity), drive.jerk);
    }
    if (target * velocity < 0) go(0, 0);
    if (limited(target) && !limited(velocity)) go(std::copysign(drive.level, target), 0);
    go(target, limited(target) ? drive.jerk : 0);
    return ramps;
}

}  // namespace liftbench::plant
