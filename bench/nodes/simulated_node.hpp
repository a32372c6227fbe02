#pragma once

#include <map>
#include <memory>
#include <vector>

#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/nodes/node_clock.hpp>
#include <liftbench/bench/nodes/simulated_message.hpp>
#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// A node that the bench plays from a DBC: it sends its messages by their send types, and hears
/// nothing. What steps have set outlasts a reset, but counters and cycles begin again.
class SimulatedNode final : public Node, private WireLink, private SimulatedSender {
public:
    /// `messages` are the node's own.
    SimulatedNode(Rig& rig, NodeIndex index, const std::vector<const MessageInfo*>& messages);

    Endpoint& endpoint(BusIndex bus) override { return ends_.at(bus); }
    WireLink& wire_link() override { return *this; }
    void power_on(ResetCause cause) override;
    void power_off() override;
    void set_clock_drift(std::int32_t ppm) override;
    void add_lateness(Duration more) override { lateness_ += more; }
    Health health() const override { return {powered_, powered_, starts_}; }
    SimulatedSender* simulated() override { return this; }

private:
    class BusEnd final : public FdEndpoint {
    public:
        BusEnd(Rig& rig, BusIndex bus, std::size_t capacity)
            : FdEndpoint{bus, capacity}, rig_{rig} {}

    private:
        bool wants(FrameId /*id*/) const override { return false; }
        bool deaf() const override { return true; }
        void complete(BusFrame& frame) override;
        void sent(const BusFrame& frame) override;

        Rig& rig_;
    };

    /// A message, with what is due for it beside its cycle. Times are on the node's clock.
    struct Outgoing {
        SimulatedMessage content;
        BusEnd* end;
        Time sent_at = Time::min() / 2;
        bool deferred = false;           ///< a frame of its cycle waits for the least gap to pass
        std::vector<BusFrame> events{};  ///< frames that wait for the same
        std::vector<BusFrame> repeated{};
        int repetitions = 0;
        Time fast_due = never;  ///< of its next repetition, or its next frame while it is active
    };

    /// The messages that have one period and one start delay, the least urgent first.
    struct Cycle {
        Cycle(SimulatedNode& node, Duration every, Duration first);

        Duration period;
        Duration delay;
        Time due{0};
        std::vector<Outgoing*> messages;
        sim::Alarm alarm;
    };

    void wire_changed(const Frame& /*value*/) override {}
    void set(const step::Set& set) override;
    bool undo(const step::Set& set) override;
    void drive(const MessageInfo& message, const dbc::Assignment& value) override;
    dbc::Raw present_value(const MessageInfo& message, std::size_t signal) override;

    Time now() const { return rig_.simulator().now(); }
    void wake_at(sim::Alarm& alarm, Time reading);
    void begin_cycles();
    void turn(Cycle& cycle);
    void send_in_cycle(Outgoing& message, Time reading);
    template <typename Edit>
    void change(const step::Set& set, Edit edit);
    void follow_activity(Outgoing& message);
    void serve_events();
    Time serve(Outgoing& message, Time reading);

    Rig& rig_;
    std::map<BusIndex, BusEnd> ends_;
    std::map<const MessageInfo*, Outgoing> messages_;
    std::map<std::pair<Duration, Duration>, Cycle> cycles_;
    // By ID: each message that `connect` has caused a frame of, and one such signal.
    std::map<std::uint64_t, std::pair<const MessageInfo*, std::size_t>> driven_;
    std::vector<Outgoing*> eventful_;  // those for which something beside a cycle is due
    NodeClock clock_;
    Duration lateness_{0};
    unsigned starts_ = 0;
    bool powered_ = false;
    sim::Alarm events_;
    /// After the steps of the instant, so that the first frames have all that a scenario sets
    /// first.
    sim::Alarm first_start_{rig_.simulator(), sim::Phase::monitors, [this] { begin_cycles(); },
                            0xFFF0};
};

/// Makes the simulated nodes of a rig's bench, and mounts them.
std::vector<std::unique_ptr<SimulatedNode>> mount_simulated_nodes(Rig& rig);

}  // namespace liftbench::bench
