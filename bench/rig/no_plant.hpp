#pragma once

#include <memory>

#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/rig/plant.hpp>
#include <liftbench/bench/spec/plant_model.hpp>

namespace liftbench::bench {

/// A plant with no sensors on the bus, no wires and no signals.
class NoPlant : public Plant, private FdEndpoint {
public:
    NoPlant() : FdEndpoint{0, 0} {}

    sim::Channels& channels() final { return channels_; }
    Endpoint& endpoint() final { return *this; }
    void connect(Rig& /*rig*/) override {}
    double signal(std::size_t /*place*/) const override { return 0; }
    void watch_signals(std::function<void()> /*on_change*/) override {}
    Frame read(FrameId id) const final { return {id}; }
    void write(const Frame& /*value*/) final {}
    void rest(FrameId /*wire*/) final {}

private:
    bool wants(FrameId /*id*/) const final { return false; }
    bool deaf() const final { return true; }

    sim::Channels channels_;
};

/// The plant of a bench that is only a network: it has no controllers, wires, signals or work, and
/// its messages are `BenchSpec::network`. A node there has `grace` to come back after a failure.
class NoPlantModel : public PlantModel {
public:
    NoPlantModel(const PlantType& type, Duration grace) : type_{type}, grace_{grace} {}

    const PlantType& type() const final { return type_; }
    std::string name() const override { return {}; }
    std::uint32_t bitrate() const final { return 0; }
    Duration fault_grace() const final { return grace_; }
    Controllers controllers() const final { return {}; }
    std::span<const std::string_view> default_nodes() const final { return {}; }
    std::span<const dbc::Signal> signals() const override { return {}; }
    MessageSet messages(const BenchSpec& bench) const final;
    std::span<const Monitor> monitors() const final;
    std::unique_ptr<Plant> make_plant(const RunSpec& spec,
                                      sim::Simulator& simulator) const override;
    std::unique_ptr<Program> reference_firmware() const final;
    std::size_t write_config_page(std::span<std::uint8_t> page, const board::Identity& identity,
                                  const LiftbenchConfig& config) const final;

private:
    const PlantType& type_;
    Duration grace_;
};

inline std::shared_ptr<const PlantModel> no_plant(const PlantType& type, Duration grace) {
    return std::make_shared<NoPlantModel>(type, grace);
}

}  // namespace liftbench::bench
