#include <liftbench/bench/rig/blank_result.hpp>

namespace liftbench::bench {
namespace {

RestBus rest_bus_of(const RunSpec& spec) {
    const auto is_simulated = [](const NodeSpec& node) {
        return node.placement == Placement::simulated;
    };
    RestBus rest{static_cast<std::size_t>(std::ranges::count_if(spec.bench.nodes, is_simulated))};
    for (const MessageInfo& message : spec.messages->network()) {
        if (message.node && is_simulated(spec.bench.nodes[*message.node]))
            ++(message.periodic() ? rest.periodic : rest.on_demand);
    }
    return rest;
}

}  // namespace

Result blank_result(const RunSpec& spec) {
    Result result{.name = spec.name,
                  .building = spec.plant->name(),
                  .bench = spec.bench.name,
                  .seed = spec.seed,
                  .bitrate = spec.bitrate,
                  .firmware = firmware_of(spec.bench),
                  .tags = spec.tags,
                  .requirements = spec.requirements,
                  .plant = spec.plant->blank_result(spec)};
    if (spec.bench.network) result.rest_bus = rest_bus_of(spec);
    for (const BitRates& rates : spec.all_rates())
        result.buses.push_back({spec.bench.buses[result.buses.size()].name, rates});
    for (const Rule& rule : spec.rules) result.rules.push_back({rule.text.name, rule.text.where});
    return result;
}

}  // namespace liftbench::bench
