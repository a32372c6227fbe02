#include <node_config.pb.h>

#include <liftbench/bench/config/node_config.hpp>
#include <liftbench/bench/config/proto_json.hpp>

namespace liftbench::bench {

NodeConfig::NodeConfig(const RunSpec& run, const NodeSpec& node) {
    for (const Controller* controller : node.controllers) controllers_.push_back(controller->abi);
    for (const auto& [id, period] : run.bench.periods)
        periods_.push_back({id.raw(), period.count()});
    for (const BusIndex bus : node.buses)
        buses_.push_back({run.bench.buses[bus].name.c_str(), run.rates(bus).nominal,
                          node.through_map ? 0 : run.rates(bus).data});
    abi_ = {.building = run.plant->abi_building(),
            .controllers = controllers_.data(),
            .controller_count = controllers_.size(),
            .periods = periods_.data(),
            .period_count = periods_.size(),
            .node_number = static_cast<std::uint8_t>(node.number),
            .buses = buses_.data(),
            .bus_count = buses_.size()};
}

std::string node_config_json(const RunSpec& run, const NodeSpec& node, ResetCause cause) {
    schema::NodeConfig file;
    file.set_name(node.name);
    file.set_number(node.number);
    file.set_bitrate(run.rates(node.buses.front()).nominal);
    const std::vector<std::string> ports = node.ports();
    for (std::size_t i = 0; i < node.buses.size(); ++i) {
        auto& entry = *file.add_buses();
        entry.set_name(run.bench.buses[node.buses[i]].name);
        if (i < ports.size()) entry.set_interface(ports[i]);
        entry.set_bitrate(run.rates(node.buses[i]).nominal);
        entry.set_data_bitrate(node.through_map ? 0 : run.rates(node.buses[i]).data);
    }
    file.set_reset_cause(std::string{reset_cause_names.at(index_of(cause))});
    for (const Controller* controller : node.controllers) file.add_controllers(controller->name);

    run.plant->describe(file);
    for (const auto& [id, period] : run.bench.periods) {
        auto& entry = *file.add_periods();
        entry.set_message(run.messages->find(id)->name);
        entry.set_id(id.number());
        entry.set_never(period == never);
        if (period != never) entry.set_period_us(static_cast<std::uint32_t>(period / 1us));
    }
    return to_json(file) + "\n";
}

}  // namespace liftbench::bench
