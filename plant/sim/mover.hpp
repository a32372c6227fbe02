#pragma once

#include <limits>
#include <optional>

#include <liftbench/plant/sim/error.hpp>
#include <liftbench/plant/sim/time.hpp>

namespace liftbench::sim {

class Station;

class InvalidMover : public Error {
public:
    using Error::Error;
};

/// In metres and seconds.
struct MoverSettings {
    double speed = 1;
    double acceleration = std::numeric_limits<double>::infinity();  ///< also the deceleration
    double length = 0;
};

/// Something that passes through stations. Derive from it to carry data of your own.
class Mover {
public:
    /// Throws InvalidMover.
    explicit Mover(MoverSettings settings = {});
    virtual ~Mover() = default;

    const MoverSettings& settings() const { return settings_; }

    /// Asked as work starts. If this returns nothing, the station decides the time.
    virtual std::optional<Duration> work_time(const Station& /*station*/) { return std::nullopt; }

private:
    MoverSettings settings_;
};

}  // namespace liftbench::sim
