#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

std::vector<std::string> NodeSpec::ports() const {
    if (port.empty()) return {};
    std::vector<std::string> all{port};
    all.insert(all.end(), further_ports.begin(), further_ports.end());
    return all;
}

bool NodeSpec::under_test() const {
    if (!process.command.empty())
        return process.command.front() != product_prefix() / "bin/liftbench-node";
    return placement == Placement::external || builtin.firmware || !builtin.library.empty() ||
           !board.image.empty();
}

std::vector<std::string> BenchSpec::interfaces() const {
    std::vector<std::string> names;
    for (const BusSpec& bus : buses) names.insert(names.end(), bus.ports.begin(), bus.ports.end());
    if (!wires.empty()) names.push_back(wires);
    for (const NodeSpec& node : nodes) {
        for (const std::string& port : node.ports()) {
            if (!is_serial_port(port) && std::ranges::count(names, port) == 0)
                names.push_back(port);
        }
    }
    return names;
}

std::string BenchSpec::channel_of(BusIndex bus) const {
    if (buses[bus].name != MessageSet::lone_bus) return buses[bus].name;
    return buses[bus].ports.empty() ? "vcan0" : buses[bus].ports.front();
}

std::vector<std::string> BenchSpec::node_names() const {
    std::vector<std::string> names(nodes.size());
    std::ranges::transform(nodes, names.begin(), &NodeSpec::name);
    return names;
}

MessageSet messages_of(const PlantModel& plant, const BenchSpec& bench) {
    MessageSet own = plant.messages(bench);
    if (bench.map.empty()) return own;
    return with_map(own, bench.frames, bench.map);
}

std::vector<BitRates> RunSpec::all_rates() const {
    std::vector<BitRates> all;
    while (all.size() < bench.buses.size()) all.push_back(rates(static_cast<BusIndex>(all.size())));
    return all;
}

bool RunSpec::must_speak(std::size_t node) const {
    if (!bench.network) return true;
    return bench.nodes[node].under_test() &&
           std::ranges::any_of(messages->network(), [&](const MessageInfo& message) {
               return message.node == node && message.sender == MessageInfo::Sender::node &&
                      message.periodic();
           });
}

}  // namespace liftbench::bench
