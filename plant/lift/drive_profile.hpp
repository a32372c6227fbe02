#pragma once

#include <vector>

#include <liftbench/plant/lift/building.hpp>
#include <liftbench/plant/sim/speed_change.hpp>

namespace liftbench::plant {

/// The velocity that a command asks for, upward positive.
double target_velocity(const DriveSettings& drive, DriveCommand command);

/// How the drive takes the car to a steady `target`. Within each ramp neither the velocity nor
/// the acceleration changes sign. Jerk is limited above Level speed only, and the acceleration is
/// zero wherever a limited stretch meets that speed.
std::vector<sim::Ramp> plan_drive(const DriveSettings& drive, double velocity, double acceleration,
                                  double target);

}  // namespace liftbench::plant
