#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

std::vector<std::string> BenchSpec::interfaces() const {
    std::vector<std::string> names = ports;
    if (!wires.empty()) names.push_back(wires);
    for (const NodeSpec& node : nodes) {
        if (!node.port.empty() && !is_serial_port(node.port) &&
            std::ranges::count(names, node.port) == 0)
            names.push_back(node.port);
    }
    return names;
}

std::vector<std::string> BenchSpec::node_names() const {
    std::vector<std::string> names(nodes.size());
    std::ranges::transform(nodes, names.begin(), &NodeSpec::name);
    return names;
}

}  // namespace liftbench::bench
