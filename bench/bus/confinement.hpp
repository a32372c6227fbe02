#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <liftbench/bench/bus/bus_error.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::bench {

/// The fault confinement of ISO 11898-1, for every endpoint of a bus. A bus-off endpoint recovers
/// by itself.
class ErrorConfinement {
public:
    using OnError = std::function<void(const BusError&)>;

    ErrorConfinement(sim::Simulator& simulator, std::uint32_t bitrate, OnError on_error);

    void add_endpoint() { stations_.emplace_back(); }
    void set_powered(EndpointIndex endpoint, bool powered) {
        stations_[endpoint] = {.powered = powered};
    }
    const ErrorCounters& counters(EndpointIndex endpoint) const {
        return stations_[endpoint].counters;
    }

    void frame_destroyed(EndpointIndex sender);
    void frame_cut_short(EndpointIndex sender);

    /// Whether any error counter may be above zero. While none can be, `may_send_from`,
    /// `bus_taken`, `frame_sent` and `bus_freed` have no effect.
    bool troubled() const { return troubled_; }

    /// The earliest time at which the endpoint may send, or `never` while it is bus-off.
    Time may_send_from(EndpointIndex endpoint) const;
    void bus_taken();
    void frame_sent(EndpointIndex sender);

    /// The intermission after `sender`'s frame, or after its error frame, has ended.
    void bus_freed(EndpointIndex sender);

private:
    struct Station {
        ErrorCounters counters;
        bool powered = true;
        std::int64_t quiet_sequences = 0;  ///< seen while bus-off

        bool off() const { return counters.state() == ErrorState::bus_off; }
    };

    void count(EndpointIndex endpoint, ErrorCounters counters,
               BusError::Cause cause = BusError::Cause::none);
    void count_receive_errors(EndpointIndex sender);
    void count_quiet(std::int64_t sequences);
    void count_idle_time();

    sim::Simulator& simulator_;
    std::uint32_t bitrate_;
    OnError on_error_;
    std::vector<Station> stations_;
    bool troubled_ = false;
    Time idle_since_{0};
    EndpointIndex suspended_ = 0;
    Time suspended_until_{0};
    sim::Alarm recovery_;  // set while the bus is idle and someone is bus-off
};

}  // namespace liftbench::bench
