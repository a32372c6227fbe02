#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/bench/bus/wires.hpp>
#include <liftbench/bench/nodes/node.hpp>
#include <liftbench/bench/run/outside.hpp>
#include <liftbench/bench/run/spec.hpp>
#include <liftbench/plant/lift/safety_chain.hpp>
#include <liftbench/plant/lift/sensors.hpp>

namespace liftbench::bench {

/// The bench as it is wired up for one run: plant, bus, wires and nodes, on one simulator.
/// It makes the builtin nodes; the others are mounted from outside.
class Rig {
public:
    static constexpr EndpointIndex plant_endpoint = 0;

    explicit Rig(const RunSpec& spec);

    const RunSpec& spec() const { return spec_; }
    const MessageSet& messages() const { return messages_; }
    sim::Simulator& simulator() { return simulator_; }
    sim::Channels& channels() { return lift_.channels(); }
    plant::Lift& lift() { return lift_; }
    plant::Sensors& sensors() { return sensors_; }
    Bus& bus() { return bus_; }
    Wires& wires() { return wires_; }

    std::size_t node_count() const { return nodes_.size(); }
    Node& node(NodeIndex index) { return *nodes_[index]; }

    /// Throws UserError if there is none of that name.
    Node& node(std::string_view name);

    /// "; it spins in send at 0x08002A10" to end a message with, or nothing if that is not known.
    std::string activity_of(NodeIndex index);

    /// Puts an endpoint on the bus, unless it is there. `name` is for messages: `port vcan0`.
    EndpointIndex connect(Endpoint& endpoint, const std::string& name);
    void mount(NodeIndex index, Node& node);
    EndpointIndex endpoint_of(NodeIndex node) const { return node_endpoints_[node]; }
    const std::string& endpoint_name(EndpointIndex endpoint) const {
        return endpoint_names_[endpoint];
    }

    /// Where the builtin nodes' output and failures go.
    void report_to(OutsideEvents events) { events_ = std::move(events); }

    /// Whether a user's library has crashed or hung in this run.
    bool library_failed() const { return library_failed_; }

    /// Does something once, `delay` from now.
    void after(Duration delay, std::function<void()> action);

private:
    const RunSpec& spec_;
    MessageSet messages_;
    sim::Simulator simulator_;
    plant::Lift lift_;
    plant::SafetyChain safety_;
    plant::Sensors sensors_;
    Bus bus_;
    Wires wires_;
    OutsideEvents events_;
    bool library_failed_ = false;
    std::vector<std::unique_ptr<Node>> builtin_;
    std::vector<Node*> nodes_;
    std::vector<EndpointIndex> node_endpoints_;
    std::vector<Endpoint*> endpoints_;
    std::vector<std::string> endpoint_names_;
    std::deque<sim::Alarm> actions_;
};

}  // namespace liftbench::bench
