#pragma once

#include <liftbench/plant/lift/building.hpp>

namespace liftbench::plant {

/// The time from rest to rest over `metres`, at the drive's rates and at most `top_speed`. Under a
/// jerk limit the result may be a little too long.
Duration flight_time(const DriveSettings& drive, double metres, double top_speed);

/// The longest that a trip of `metres` may take a careful drive, which slows down early, creeps
/// the rest of the way at Slow, and then levels.
Duration longest_trip_time(const Building& building, double metres);

}  // namespace liftbench::plant
