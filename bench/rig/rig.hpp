#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/bench/rig/node.hpp>
#include <liftbench/bench/rig/outside.hpp>
#include <liftbench/bench/rig/plant.hpp>
#include <liftbench/bench/rig/wires.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// The bench as it is wired up for one run: plant, bus, wires and nodes on one simulator, and what
/// the monitors find. Nodes are mounted from outside.
class Rig {
public:
    static constexpr EndpointIndex plant_endpoint = 0;

    explicit Rig(const RunSpec& spec);

    const RunSpec& spec() const { return spec_; }
    const MessageSet& messages() const { return messages_; }
    sim::Simulator& simulator() { return simulator_; }
    sim::Channels& channels() { return plant_->channels(); }
    Plant& plant() { return *plant_; }
    Bus& bus() { return bus_; }
    Wires& wires() { return wires_; }
    Findings& findings() { return findings_; }

    /// The scenario's clock, which stands at zero until it is started.
    Time clock() const { return origin_ ? simulator_.now() - *origin_ : Time{0}; }
    void start_clock() { origin_ = simulator_.now(); }

    std::size_t node_count() const { return nodes_.size(); }
    Node& node(NodeIndex index) { return *nodes_[index]; }

    /// The node of this name. Throws UserError if there is none.
    Node& node(std::string_view name);

    /// Starts a node, and then calls the callbacks given to `on_node_start`.
    void power_on(NodeIndex index, ResetCause cause);
    void on_node_start(std::function<void(NodeIndex)> callback) {
        on_node_start_.push_back(std::move(callback));
    }

    /// What the node is doing, as the end of a message: "; it spins in send at 0x08002A10". Empty
    /// if that is not known.
    std::string activity_of(NodeIndex index);

    /// Puts an endpoint on the bus, unless it is there. `name` is for messages: `port vcan0`.
    EndpointIndex connect(Endpoint& endpoint, const std::string& name);
    void mount(NodeIndex index, Node& node);
    EndpointIndex endpoint_of(NodeIndex node) const { return node_endpoints_[node]; }
    const std::string& endpoint_name(EndpointIndex endpoint) const {
        return endpoint_names_[endpoint];
    }

    /// Where the plant and the builtin nodes report. Any of the callbacks may be empty.
    const OutsideEvents& events() const { return events_; }
    void report_to(OutsideEvents events) { events_ = std::move(events); }

    /// For the plant: this safety monitor has stopped it for good.
    void halt(const std::string& monitor, const std::string& why) const {
        if (events_.halted) events_.halted(monitor, why);
    }

    /// Does something once, `delay` from now.
    void after(Duration delay, std::function<void()> action);

private:
    const RunSpec& spec_;
    const MessageSet& messages_;
    sim::Simulator simulator_;
    std::optional<Time> origin_;
    std::unique_ptr<Plant> plant_;
    Bus bus_;
    Wires wires_;
    Findings findings_;
    OutsideEvents events_;
    std::vector<Node*> nodes_;
    std::vector<EndpointIndex> node_endpoints_;
    std::vector<Endpoint*> endpoints_;
    std::vector<std::string> endpoint_names_;
    std::vector<std::function<void(NodeIndex)>> on_node_start_;
    std::deque<sim::Alarm> actions_;
};

}  // namespace liftbench::bench
