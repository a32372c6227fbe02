#pragma once

#include <vector>

namespace liftbench::sim {

/// A stretch of constant jerk, within which the acceleration keeps its sign.
struct Ramp {
    double seconds = 0;
    double acceleration = 0;  ///< at its start
    double jerk = 0;
    double end_velocity = 0;
};

struct MotionLimits {
    double acceleration = 0;
    double jerk = 0;  ///< 0: not limited
};

/// The quickest way from a velocity and acceleration to a steady `target` velocity.
std::vector<Ramp> plan_speed_change(double velocity, double acceleration, double target,
                                    MotionLimits limits);

}  // namespace liftbench::sim
