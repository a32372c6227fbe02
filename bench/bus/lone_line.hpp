#pragma once

#include <cstdint>

#include <liftbench/bench/bus/confinement.hpp>
#include <liftbench/can_db/core/endpoint.hpp>
#include <liftbench/can_db/host/fd_bits.hpp>

namespace liftbench::bench {

/// The frame that an endpoint offers, which must be one.
BusFrame offered_frame(Endpoint& endpoint, BusIndex bus);

/// The stub of wire on which an unplugged endpoint is alone. Each frame ends in an error for want
/// of an acknowledgement, and the endpoint tries again.
class LoneLine final : private Arbiter {
public:
    /// Attaches the endpoint, which must not be sending.
    LoneLine(sim::Simulator& simulator, BitRates rates, ErrorConfinement& confinement,
             Endpoint& endpoint, EndpointIndex place);
    LoneLine(const LoneLine&) = delete;
    LoneLine& operator=(const LoneLine&) = delete;

    /// Ends the frame that is under way. The caller then attaches the endpoint elsewhere.
    Endpoint& release();
    Endpoint& endpoint() const { return endpoint_; }

private:
    void request_arbitration() override;
    void abort_send() override { sending_ = false; }
    void advance();

    sim::Simulator& simulator_;
    BitRates rates_;
    ErrorConfinement& confinement_;
    Endpoint& endpoint_;
    EndpointIndex place_;
    bool sending_ = false;
    bool recovering_ = false;
    sim::Alarm alarm_;
};

}  // namespace liftbench::bench
