#include <algorithm>
#include <cmath>

#include <liftbench/plant/sim/speed_change.hpp>

namespace liftbench::sim {

std::vector<Ramp> plan_speed_change(double velocity, double acceleration, double target,
                                    MotionLimits limits) {
    std::vector<Ramp> ramps;
    const auto add = [&](double seconds, double start_acceleration, double jerk) {
        if (!(seconds > 0)) return;
        velocity += (start_acceleration + jerk * seconds / 2) * seconds;
        ramps.push_back({seconds, start_acceleration, jerk, velocity});
    };

    if (limits.jerk == 0) {
        const double change = target - velocity;
        add(std::abs(change) / limits.acceleration, std::copysign(limits.acceleration, change), 0);
    } else {
        const double jerk = limits.jerk;
        double a = std::clamp(acceleration, -limits.acceleration, limits.acceleration);
        const double coasting_to = velocity + a * std::abs(a) / (2 * jerk);
        const double way = target >= coasting_to ? 1 : -1;
        if (a * way < 0) {
            add(std::abs(a) / jerk, a, way * jerk);
            a = 0;
        }
        const double change = way * (target - velocity);
        const double peak =
            std::min(limits.acceleration, std::sqrt(std::max(0.0, jerk * change + a * a / 2)));
        add((peak - std::abs(a)) / jerk, a, way * jerk);
        if (peak == limits.acceleration) {
            add(way * (target - velocity) / peak - peak / (2 * jerk), way * peak, 0);
        }
        add(peak / jerk, way * peak, -way * jerk);
    }
    if (!ramps.empty()) ramps.back().end_velocity = target;
    return ramps;
}

}  // namespace liftbench::sim
