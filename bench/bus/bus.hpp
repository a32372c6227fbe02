#pragma once

#include <cstdint>
#include <vector>

#include <liftbench/bench/bus/confinement.hpp>
#include <liftbench/bench/bus/delay_line.hpp>
#include <liftbench/can_db/core/endpoint.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/host/bus_frame.hpp>
#include <liftbench/can_db/host/message_set.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::bench {

class LatencyMeter;

/// How a frame that has taken its bus time ends.
enum class Fate : std::uint8_t {
    delivered,
    dropped,    ///< the sender believes it sent, and nobody else gets it
    destroyed,  ///< an error frame follows, and the sender tries again
};

/// Where faults hook into the bus.
class BusRule {
public:
    /// Decides a frame's fate as the frame ends. The harshest answer of all rules counts.
    virtual Fate fate(EndpointIndex sender, const BusFrame& frame) = 0;

protected:
    ~BusRule() = default;
};

class BusWatcher {
public:
    /// A frame was delivered or dropped. Called before any endpoint hears of it.
    virtual void frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) = 0;
    virtual void bus_error(const BusError& /*error*/) {}

    /// False if `frame_ended` would always ignore this ID. The bus may then leave it out.
    virtual bool watches(FrameId /*id*/) const { return true; }

    /// Reports each frame as its sender queues it. Called only from the start of a delay until the
    /// bus has caught up, which `delays_over` reports.
    virtual void frame_queued(EndpointIndex /*sender*/, const Frame& /*frame*/) {}
    virtual void delays_over() {}

protected:
    ~BusWatcher() = default;
};

struct BusTotals {
    std::uint64_t frames = 0;  ///< includes dropped frames
    std::uint64_t dropped = 0;
    std::uint64_t replaced = 0;
    std::uint64_t overflowed = 0;
    std::uint64_t errors = 0;  ///< error frames
    std::uint64_t bus_offs = 0;
    Duration busy{0};
};

/// The CAN bus: the pending frame with the lowest ID wins arbitration, holds the bus for its exact
/// number of bits, and then reaches every other endpoint. A frame ends with its intermission.
class Bus final : private Arbiter {
public:
    /// Some wires of `messages` may have to travel on the bus. No rule or delay applies to those.
    Bus(sim::Simulator& simulator, std::uint32_t bitrate, const MessageSet* messages = nullptr);

    EndpointIndex connect(Endpoint& endpoint);
    void add_rule(BusRule& rule) { rules_.push_back(&rule); }
    void watch(BusWatcher& watcher);
    void measure_with(LatencyMeter& meter);

    /// Marks an endpoint as a real bus. That endpoint gets each frame as the frame starts, with its
    /// fate decided, so that the transmission time does not pass twice.
    void set_physical(Endpoint& endpoint) { physical_ = &endpoint; }

    /// Delivers at once a frame that has ended on the real bus. The bus model then owes the frame's
    /// transmission time.
    void carry_in(const Frame& frame);

    /// Delays that cover the same ID add up. `delay` must live until it ends.
    void begin_delay(Delay& delay);
    void end_delay(const Delay& delay) { delays_.end(delay); }

    /// Forgets the endpoint's error counters and the frames that a delay holds for it. Without
    /// power the endpoint counts no errors.
    void set_powered(EndpointIndex endpoint, bool powered);
    const ErrorCounters& counters(EndpointIndex endpoint) const {
        return confinement_.counters(endpoint);
    }

    /// The totals since the start, or the last `reset_totals`.
    BusTotals totals() const;
    void reset_totals();

private:
    /// Cached facts about a frame that is sent again and again.
    struct Route {
        Frame frame;  ///< as endpoints get it
        Duration time{0};
        std::uint64_t endpoints = 0;  ///< a bit for each endpoint that wants the frame
        std::uint64_t watchers = 0;
        std::uint64_t era = 0;
    };

    void request_arbitration() override;
    bool hold_back(Endpoint& sender, const Frame& frame) override;
    void abort_send() override;
    void wants_changed() override { ++era_; }
    void set_busy(bool busy);
    void arbitrate();
    bool find_winner();
    bool find_winner_by_asking();
    bool may_send(EndpointIndex endpoint);
    void fall_idle();
    void end_frame();
    Fate decide_fate(EndpointIndex sender, const BusFrame& frame);
    bool is_wire(FrameId id) const { return messages_ != nullptr && messages_->is_wire(id); }
    EndpointIndex place_of(const Endpoint& endpoint) const;
    void tell_watchers(EndpointIndex sender, const Route& route, const BusFrame& frame, Fate fate);
    void tell_all(EndpointIndex sender, const Route& route, const BusFrame& frame, Fate fate);
    void deliver(EndpointIndex sender, const Route& route);
    void deliver_by_asking(EndpointIndex sender, const Frame& frame, EndpointIndex first);
    void destroy_frame();
    void begin_error_frame(int bits);
    void release();
    void tell_error(const BusError& error);
    const Route& route_of(const Frame& frame);
    void work_out(Route& route, const Frame& frame) const;
    SendLosses losses() const;

    sim::Simulator& simulator_;
    std::uint32_t bitrate_;
    const MessageSet* messages_;
    std::vector<Endpoint*> endpoints_;
    std::vector<BusRule*> rules_;
    std::vector<BusWatcher*> watchers_;
    LatencyMeter* meter_ = nullptr;
    std::vector<Route> routes_;  // a cache, by a hash of the frame
    std::uint64_t era_ = 1;      // a route from an earlier era is out of date

    bool all_routed_ = true;
    bool busy_ = false;
    bool delaying_ = false;
    Route on_wire_;
    BusFrame on_bus_;  // the frame of `on_wire_`, as rules and watchers get it
    EndpointIndex sender_ = 0;
    Endpoint* physical_ = nullptr;
    Fate early_fate_ = Fate::delivered;
    Duration owed_{0};
    BusTotals totals_;
    SendLosses earlier_losses_;
    ErrorConfinement confinement_;
    DelayLine delays_;
    sim::Alarm arbitration_;
    sim::Alarm end_of_frame_;
    sim::Alarm release_;
};

}  // namespace liftbench::bench
