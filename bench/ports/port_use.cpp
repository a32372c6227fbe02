#include <algorithm>

#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/port_use.hpp>

namespace liftbench::bench {

PortUse use_of_port(const RunSpec& run, const std::string& port) {
    for (const NodeSpec& node : run.bench.nodes) {
        const std::vector<std::string> ports = node.ports();
        const auto found = std::ranges::find(ports, port);
        if (found == ports.end()) continue;
        const bool external = node.placement == Placement::external;
        return {run.rates(node.buses[static_cast<std::size_t>(found - ports.begin())]), external,
                external && is_physical(port)};
    }
    for (std::size_t bus = 0; bus < run.bench.buses.size(); ++bus) {
        if (std::ranges::count(run.bench.buses[bus].ports, port) == 0) continue;
        // On a plant's classic bus, a port without a node only mirrors the model.
        const BitRates rates = run.rates(static_cast<BusIndex>(bus));
        return {rates, false, (run.bench.network || rates.data > 0) && is_physical(port)};
    }
    return {{run.bitrate}};
}

}  // namespace liftbench::bench
