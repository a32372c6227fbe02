#pragma once

#include <cstdint>
#include <optional>

#include <liftbench/can_db/core/layout.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench::firmware {

/// Checks DriveSpeed against what the drive is told and can do. A reading that jumps, or does not
/// follow its command, is a stuck sensor or a stuck motor; the car must then be stopped by the
/// clock.
class SpeedCheck {
public:
    explicit SpeedCheck(const Ratings& ratings);

    /// `commanded` has been in force since the last call.
    void update(Time now, std::int32_t speed_mm_s, Speed commanded);

    /// Holds from a wrong reading until a car that was then told to halt must be at rest.
    bool in_doubt() const { return now_ < doubt_until_; }
    bool may_exceed_slow() const {
        return now_ < slow_by_ && (in_doubt() || speed_mm_s_ > ratings_.slow_mm_s);
    }

private:
    bool fits_command() const;

    const Ratings& ratings_;
    Duration patience_;
    Time now_{0};
    std::optional<std::int32_t> speed_mm_s_;
    Speed commanded_ = Speed::stop;
    Time unchanged_since_{0};  ///< both the reading and the command
    Time slow_by_{0};
    Time doubt_until_{0};
};

}  // namespace liftbench::firmware
