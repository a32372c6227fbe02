#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/nodes/builtin_node.hpp>
#include <liftbench/bench/run/rig.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {

Rig::Rig(const RunSpec& spec)
    : spec_{spec},
      messages_{spec.building.layout, spec.bench.identities(), spec.bench.periods},
      lift_{simulator_, spec.building, spec.seed},
      safety_{lift_},
      sensors_{lift_, safety_, messages_},
      bus_{simulator_, spec.bitrate},
      wires_{lift_, messages_, spec.bench.nodes.size()},
      nodes_(spec.bench.nodes.size()),
      node_endpoints_(nodes_.size()) {
    connect(sensors_, "the plant");
    for (NodeIndex index = 0; index < nodes_.size(); ++index) {
        if (spec.bench.nodes[index].placement != Placement::builtin) continue;
        auto node = std::make_unique<BuiltinNode>(spec, index, simulator_, wires_);
        node->on_output = [this, index](std::string_view line) {
            if (events_.output) events_.output(spec_.bench.nodes[index].name, line);
        };
        node->on_failure = [this] {
            library_failed_ = true;
            if (events_.check_health) events_.check_health();
        };
        mount(index, *builtin_.emplace_back(std::move(node)));
    }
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
