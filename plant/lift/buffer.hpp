#pragma once

#include <vector>

#include <liftbench/plant/lift/building.hpp>
#include <liftbench/plant/sim/speed_change.hpp>

namespace liftbench::plant {

/// The car's meeting with a buffer, in metres and seconds.
struct BufferStrike {
    Time time{0};
    Direction end = Direction::down;
    double speed = 0;
    double compression = 0;
    double peak_deceleration = 0;
};

struct BufferStroke {
    BufferStrike strike;
    std::vector<sim::Ramp> ramps;  ///< the car's motion, from contact to rest
};

/// Integrates the stroke of a car that meets the buffer with this velocity, which is not 0. Only
/// the spring acts on the car, and at the lower end gravity. The figures are within a millionth.
BufferStroke strike_buffer(const BufferSettings& buffer, Time time, double velocity);

}  // namespace liftbench::plant
