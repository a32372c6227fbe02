#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

Rig::Rig(const RunSpec& spec)
    : spec_{spec},
      messages_{*spec.messages},
      plant_{spec.plant->make_plant(spec, simulator_)},
      bus_{simulator_, spec.bitrate, &messages_},
      wires_{*plant_, messages_, spec.bench.nodes.size()},
      findings_{simulator_, plant_->channels(), [this] { return clock(); }},
      nodes_(spec.bench.nodes.size()),
      node_endpoints_(nodes_.size()) {
    connect(plant_->endpoint(), "the plant");
    plant_->connect(*this);
}

void Rig::power_on(NodeIndex index, ResetCause cause) {
    node(index).power_on(cause);
    for (const auto& callback : on_node_start_) callback(index);
}

Node& Rig::node(std::string_view name) {
    std::vector<std::string> names;
    for (const NodeSpec& candidate : spec_.bench.nodes) {
        if (matches(name, candidate.name)) return node(names.size());
        names.push_back(candidate.name);
    }
    throw UserError{fmt::format("there is no node {}; {}", quote(name), suggest(name, names))};
}

std::string Rig::activity_of(NodeIndex index) {
    const std::optional<std::string> activity = node(index).activity();
    return activity ? "; " + *activity : "";
}

EndpointIndex Rig::connect(Endpoint& endpoint, const std::string& name) {
    const auto found = std::ranges::find(endpoints_, &endpoint);
    if (found != endpoints_.end()) return static_cast<EndpointIndex>(found - endpoints_.begin());
    endpoints_.push_back(&endpoint);
    endpoint_names_.push_back(name);
    return bus_.connect(endpoint);
}

void Rig::mount(NodeIndex index, Node& node) {
    nodes_[index] = &node;
    node_endpoints_[index] =
        connect(node.endpoint(), "node " + quote(spec_.bench.nodes[index].name));
    wires_.connect(index, node.wire_link());
}

void Rig::after(Duration delay, std::function<void()> action) {
    actions_.emplace_back(simulator_, sim::Phase::plant, std::move(action)).set_after(delay);
}

}  // namespace liftbench::bench
