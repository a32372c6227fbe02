#pragma once

#include <cstdint>
#include <vector>

#include <liftbench/can_db/core/endpoint.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::bench {

/// An endpoint's place on the bus, in the order of connecting.
using EndpointIndex = std::size_t;

/// How a frame that has taken its bus time ends.
enum class Fate : std::uint8_t {
    delivered,
    dropped,    ///< the sender believes it sent, and nobody else gets it
    destroyed,  ///< the sender is told that it failed, and tries again
};

/// Where faults hook into the bus.
class BusRule {
public:
    /// Before arbitration: the time until which this offer may not compete.
    virtual Time hold_until(EndpointIndex /*sender*/, const Frame& /*frame*/) { return Time{0}; }

    /// At end of frame. The harshest of all rules' answers counts.
    virtual Fate fate(EndpointIndex /*sender*/, const Frame& /*frame*/) { return Fate::delivered; }

protected:
    ~BusRule() = default;
};

class BusWatcher {
public:
    /// Called before any endpoint hears of the frame.
    virtual void frame_ended(EndpointIndex sender, const Frame& frame, Fate fate) = 0;

protected:
    ~BusWatcher() = default;
};

struct BusTotals {
    std::uint64_t frames = 0;  ///< dropped ones too
    std::uint64_t dropped = 0;
    std::uint64_t replaced = 0;
    std::uint64_t overflowed = 0;
    Duration busy{0};
};

/// The CAN bus: the lowest offer wins, holds the bus for its exact number of bits, and then
/// reaches every other endpoint. A frame ends with its intermission.
class Bus final : private Arbiter {
public:
    Bus(sim::Simulator& simulator, std::uint32_t bitrate);

    EndpointIndex connect(Endpoint& endpoint);
    void add_rule(BusRule& rule) { rules_.push_back(&rule); }
    void watch(BusWatcher& watcher) { watchers_.push_back(&watcher); }

    /// Since the start, or the last `reset_totals`.
    BusTotals totals() const;
    void reset_totals();

private:
    struct Timed {
        Frame frame;
        Duration time{0};
    };

    void request_arbitration() override;
    void arbitrate();
    bool held(EndpointIndex sender, const Frame& frame);
    void end_frame();
    Duration frame_time(const Frame& frame);
    SendLosses losses() const;

    sim::Simulator& simulator_;
    std::uint32_t bitrate_;
    std::vector<Endpoint*> endpoints_;
    std::vector<BusRule*> rules_;
    std::vector<BusWatcher*> watchers_;
    std::vector<Timed> times_;  // a cache, by a hash of the frame

    bool busy_ = false;
    Timed on_wire_;
    EndpointIndex sender_ = 0;
    BusTotals totals_;
    SendLosses earlier_losses_;
    sim::Alarm arbitration_;
    sim::Alarm end_of_frame_;
};

}  // namespace liftbench::bench
