#include <array>

#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/rig/no_plant.hpp>
#include <liftbench/bench/rig/plant.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/firmware/board/page_head.hpp>

namespace liftbench::bench {
namespace {

class NoPlant final : public Plant, private FdEndpoint {
public:
    NoPlant() : FdEndpoint{0, 0} {}

    sim::Channels& channels() override { return channels_; }
    Endpoint& endpoint() override { return *this; }
    void connect(Rig& /*rig*/) override {}
    double signal(std::size_t /*place*/) const override { return 0; }
    void watch_signals(std::function<void()> /*on_change*/) override {}
    Frame read(FrameId id) const override { return {id}; }
    void write(const Frame& /*value*/) override {}
    void rest(FrameId /*wire*/) override {}

private:
    bool wants(FrameId /*id*/) const override { return false; }
    bool deaf() const override { return true; }

    sim::Channels channels_;
};

class NoPlantModel final : public PlantModel {
public:
    NoPlantModel(const PlantType& type, Duration grace) : type_{type}, grace_{grace} {}

    const PlantType& type() const override { return type_; }
    std::string name() const override { return {}; }
    std::uint32_t bitrate() const override { return 0; }
    Duration fault_grace() const override { return grace_; }
    Controllers controllers() const override { return {}; }
    std::span<const std::string_view> default_nodes() const override { return {}; }
    std::span<const dbc::Signal> signals() const override { return {}; }

    MessageSet messages(const BenchSpec& bench) const override {
        return bench.network ? *bench.network : MessageSet{{}};
    }

    std::span<const Monitor> monitors() const override {
        static constexpr auto all = std::to_array<Monitor>({{health_monitor}, {contract_monitor}});
        return all;
    }

    std::unique_ptr<Plant> make_plant(const RunSpec& /*spec*/,
                                      sim::Simulator& /*simulator*/) const override {
        return std::make_unique<NoPlant>();
    }

    std::unique_ptr<Program> reference_firmware() const override {
        throw UserError{"a bench without a plant has no reference firmware"};
    }

    std::size_t write_config_page(std::span<std::uint8_t> page, const board::Identity& identity,
                                  const LiftbenchConfig& config) const override {
        return board::write_plantless_page(page, identity, config.buses[0].name);
    }

private:
    const PlantType& type_;
    Duration grace_;
};

}  // namespace

std::shared_ptr<const PlantModel> no_plant(const PlantType& type, Duration grace) {
    return std::make_shared<NoPlantModel>(type, grace);
}

}  // namespace liftbench::bench
