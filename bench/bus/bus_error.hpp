#pragma once

#include <cstddef>
#include <cstdint>

#include <liftbench/can_db/core/bus_frame.hpp>

namespace liftbench::bench {

/// An endpoint's place on its bus.
using EndpointIndex = std::size_t;

enum class ErrorState : std::uint8_t { active, passive, bus_off };

struct ErrorCounters {
    static constexpr int passive_from = 128;
    static constexpr int bus_off_from = 256;

    int transmit = 0;
    int receive = 0;

    constexpr ErrorState state() const {
        if (transmit >= bus_off_from) return ErrorState::bus_off;
        return transmit >= passive_from || receive >= passive_from ? ErrorState::passive
                                                                   : ErrorState::active;
    }
};

/// An error frame for one endpoint's frame, a change of an endpoint's state, or both.
struct BusError {
    enum class Cause : std::uint8_t {
        none,
        destroyed,       ///< by a disturbance
        cut_short,       ///< its sender stopped in the middle
        unacknowledged,  ///< its sender is alone, and nobody else sees this error
        collision,       ///< `other` sent the same ID with other data
        fd_rejected,     ///< `other` is a classic controller
    };

    EndpointIndex endpoint = 0;
    Cause cause = Cause::none;
    ErrorState before = ErrorState::active;
    ErrorCounters counters;
    BusIndex bus = 0;
    EndpointIndex other = 0;

    constexpr bool enters(ErrorState state) const {
        return before != state && counters.state() == state;
    }

    /// The error as a SocketCAN driver reports it. Its ID has CAN_ERR_FLAG, and so is not `valid`.
    BusFrame socketcan_frame() const;
};

}  // namespace liftbench::bench
