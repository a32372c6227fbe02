// What the lift's firmware is, and what it is told.

#include <node_config.pb.h>

#include <liftbench/bench/lift/lift_model.hpp>
#include <liftbench/firmware/abi/translate.hpp>
#include <liftbench/firmware/board/config_page.hpp>
#include <liftbench/firmware/controllers/reference.hpp>
#include <liftbench/firmware/runtime/runtime.hpp>

namespace liftbench::bench {

namespace {

class RuntimeProgram final : public Program {
public:
    explicit RuntimeProgram(std::unique_ptr<firmware::Firmware> firmware)
        : firmware_{std::move(firmware)} {}

    bool start(const LiftbenchConfig& config, firmware::Host& host) override {
        return firmware_->start(firmware::from_abi(config), host);
    }
    firmware::EntryPoints& entry_points() override { return *firmware_; }

private:
    std::unique_ptr<firmware::Firmware> firmware_;
};

struct ReferenceMemory {
    alignas(std::max_align_t) firmware::AmpleMemory bytes;
};

class ReferenceFirmware final : private ReferenceMemory, public firmware::Runtime {
public:
    // NOLINTNEXTLINE(*-member-init): the arena initialises what it hands out
    ReferenceFirmware() : Runtime{firmware::install_reference, bytes} {}
};

}  // namespace

std::unique_ptr<firmware::Firmware> make_reference_firmware() {
    return std::make_unique<ReferenceFirmware>();
}

std::unique_ptr<Program> program_of(std::unique_ptr<firmware::Firmware> firmware) {
    return std::make_unique<RuntimeProgram>(std::move(firmware));
}

std::unique_ptr<Program> LiftModel::reference_firmware() const {
    return program_of(make_reference_firmware());
}

LiftbenchBuilding LiftModel::abi_building() const {
    return firmware::to_abi({building_.layout, building_.ratings()}, {}).building;
}

void LiftModel::describe(schema::NodeConfig& config) const {
    auto& out = *config.mutable_building();
    out.set_name(building_.name);
    store_ratings(building_, out);
    building_.layout.for_each_landing([&](Landing landing) {
        const bool front = landing.hallway == Hallway::front;
        (front ? out.mutable_front_landings() : out.mutable_back_landings())
            ->Add(landing.floor.number());
    });
}

std::size_t LiftModel::write_config_page(std::span<std::uint8_t> page,
                                         const board::Identity& identity,
                                         const LiftbenchConfig& config) const {
    return board::ConfigPage::write(page, identity, firmware::from_abi(config)).size();
}

}  // namespace liftbench::bench
