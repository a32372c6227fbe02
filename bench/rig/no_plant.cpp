#include <array>

#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/rig/no_plant.hpp>
#include <liftbench/bench/rig/plant.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/firmware/board/page_head.hpp>

namespace liftbench::bench {

MessageSet NoPlantModel::messages(const BenchSpec& bench) const {
    return bench.network ? *bench.network : MessageSet{{}};
}

std::span<const Monitor> NoPlantModel::monitors() const {
    static constexpr auto all = std::to_array<Monitor>({{health_monitor}, {contract_monitor}});
    return all;
}

std::unique_ptr<Plant> NoPlantModel::make_plant(const RunSpec& /*spec*/,
                                                sim::Simulator& /*simulator*/) const {
    return std::make_unique<NoPlant>();
}

std::unique_ptr<Program> NoPlantModel::reference_firmware() const {
    throw UserError{fmt::format("a bench without the {} has no reference firmware", type_.name())};
}

std::size_t NoPlantModel::write_config_page(std::span<std::uint8_t> page,
                                            const board::Identity& identity,
                                            const LiftbenchConfig& config) const {
    return board::write_plantless_page(page, identity, config.buses[0].name);
}

}  // namespace liftbench::bench
