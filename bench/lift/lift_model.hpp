#pragma once

#include <memory>
#include <vector>

#include <liftbench/bench/lift/config/lift_syntax.hpp>
#include <liftbench/bench/lift/lift_records.hpp>
#include <liftbench/bench/lift/steps.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/firmware/runtime/firmware.hpp>
#include <liftbench/plant/lift/building.hpp>

namespace liftbench::bench {

/// The lift in one building.
class LiftModel final : public PlantModel {
public:
    explicit LiftModel(plant::Building building, std::filesystem::path file = {});
    LiftModel(const LiftModel&) = delete;
    LiftModel& operator=(const LiftModel&) = delete;

    const plant::Building& building() const { return building_; }

    const PlantType& type() const override;
    std::string name() const override { return building_.name; }
    std::vector<std::filesystem::path> files() const override { return {file_}; }
    std::uint32_t bitrate() const override { return building_.bitrate; }
    Duration fault_grace() const override { return building_.service.fault_grace; }

    Controllers controllers() const override;
    std::span<const std::string_view> default_nodes() const override;
    MessageSet messages(const BenchSpec& bench) const override;
    FieldNeed need_of(const MessageInfo& message, const dbc::Signal& field) const override;
    std::span<const dbc::Signal> signals() const override { return signals_; }
    std::span<const Monitor> monitors() const override;
    bool explains(const MessageInfo& message, const Signal& signal) const override;
    std::vector<std::size_t> key_signals() const override;

    std::unique_ptr<Plant> make_plant(const RunSpec& spec,
                                      sim::Simulator& simulator) const override;
    std::shared_ptr<const PlantResult> blank_result(const RunSpec& spec) const override;

    std::unique_ptr<Program> reference_firmware() const override;
    LiftbenchBuilding abi_building() const override;
    void describe(schema::NodeConfig& config) const override;
    std::size_t write_config_page(std::span<std::uint8_t> page, const board::Identity& identity,
                                  const LiftbenchConfig& config) const override;

    const PlantSyntax& syntax() const override { return syntax_; }
    const PlantRecords& records() const override { return records_; }

private:
    plant::Building building_;
    std::filesystem::path file_;
    std::vector<Controller> controllers_;
    std::vector<dbc::Signal> signals_;
    LiftSyntax syntax_{building_};
    LiftRecords records_{building_};
};

// `building_of` and `lift_setup_of` take a run of the lift.
const plant::Building& building_of(const RunSpec& spec);
const LiftSetup& lift_setup_of(const RunSpec& spec);

inline ControllerId id_of(const Controller& controller) {
    return {static_cast<ControllerKind>(controller.abi.kind), controller.abi.instance};
}

std::unique_ptr<firmware::Firmware> make_reference_firmware();

/// Firmware on the C++ runtime's interface, as a builtin node runs it.
std::unique_ptr<Program> program_of(std::unique_ptr<firmware::Firmware> firmware);

}  // namespace liftbench::bench
