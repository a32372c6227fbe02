#pragma once

// How often messages and wires are sent.

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench {

/// A controller or bench file may give a message this period: it is then sent on events only.
inline constexpr Duration on_events{0};

/// Outside the bench process a wire is sent again this often, and a motor's wire more often.
inline constexpr Duration wire_refresh_period = 500ms;
inline constexpr Duration motor_refresh_period = 50ms;

/// A period that a bench file declares for one message: a duration, `on_events` or `never`.
struct DeclaredPeriod {
    FrameId id;
    Duration period;
};

}  // namespace liftbench
