#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench::replay {

/// An output in which the firmware that plays departs from the recording.
struct Difference {
    enum class Kind : std::uint8_t {
        value,    ///< one side has a value that the other has not
        early,    ///< the firmware has the recorded value, but too soon
        late,     ///< the firmware has the recorded value, but too late
        missing,  ///< a recorded frame, or change of a wire, that the firmware does not make
        extra,    ///< a frame or change of a wire that only the firmware makes
        failure,  ///< the firmware has crashed or hung
    };

    Kind kind = Kind::value;
    Time time{0};
    Time clock{0};  ///< the node's own clock, no later than the call that made or missed the output
    FrameId id;
    BusIndex bus = 0;

    /// What each side had then, if anything.
    std::optional<BusFrame> recorded;
    std::optional<BusFrame> replayed;

    Duration by{0};  ///< how early or late
    std::string failure;
};

}  // namespace liftbench::bench::replay
