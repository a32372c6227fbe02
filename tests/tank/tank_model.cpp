#include <fmt/format.h>
#include <recording.pb.h>
#include <tank.pb.h>

#include <liftbench/bench/spec/spec.hpp>

#include "tank.hpp"
#include "tank_plant.hpp"

namespace liftbench::tank {

namespace {

using namespace bench;

class PumpFirmware final : public Program, private firmware::EntryPoints {
public:
    explicit PumpFirmware(bool careful) : careful_{careful} {}

    bool start(const LiftbenchConfig& /*config*/, firmware::Host& host) override {
        host_ = &host;
        host.listen(level_id);
        return true;
    }
    firmware::EntryPoints& entry_points() override { return *this; }

private:
    void frame_received(const Frame& frame, Time now) override {
        if (frame.id != level_id) return;
        pumps_ = frame.data[0] < (pumps_ ? 80 : 50);
        heard_ = now;
        host_->request_poll();
    }
    void frame_sent(const Frame& /*frame*/, Time /*now*/) override {}
    void wire_changed(const Frame& /*value*/, Time /*now*/) override {}

    Time poll(Time now) override {
        const Time blind_at = careful_ ? heard_ + 200ms : never;
        pumps_ = pumps_ && now < blind_at;
        host_->write_wire({pump_id, 1, {pumps_ ? std::uint8_t{1} : std::uint8_t{0}}});
        return pumps_ ? blind_at : never;
    }

    bool careful_;
    firmware::Host* host_ = nullptr;
    bool pumps_ = false;
    Time heard_{0};
};

MessageInfo message_of(FrameId id, const std::string& name, const dbc::Signal& signal) {
    MessageInfo message{{.id = id, .name = name, .length = 1, .signals = {signal}}};
    message.family = name;
    message.at_rest = {id, 1};
    message.initial = BusFrame::from(message.at_rest);
    return message;
}

class TankModel final : public PlantModel, private PlantSyntax {
public:
    explicit TankModel(std::string name) : name_{std::move(name)} {}

    const PlantType& type() const override { return tank_type(); }
    std::string name() const override { return name_; }
    std::uint32_t bitrate() const override { return 125'000; }
    Controllers controllers() const override { return {&controller_}; }
    std::span<const std::string_view> default_nodes() const override {
        return {&controller_.default_node, 1};
    }
    std::span<const dbc::Signal> signals() const override { return {&level_, 1}; }

    MessageSet messages(const BenchSpec& /*bench*/) const override {
        MessageInfo level = message_of(
            level_id, "Level", {.name = "value", .unit = "%", .bits = 8, .least = 0, .most = 100});
        level.sender = MessageInfo::Sender::plant;
        level.period = level.usual_period = level_period;

        MessageInfo pump = message_of(
            pump_id, "Wire_Pump",
            {.name = "value", .bits = 8, .kind = dbc::Signal::Kind::flag, .least = 0, .most = 1});
        pump.medium = MessageInfo::Medium::wire_to_plant;
        pump.node = 0;
        pump.traits.motor = true;
        return MessageSet{{level, pump}};
    }

    std::span<const Monitor> monitors() const override {
        static constexpr auto all =
            std::to_array<Monitor>({{"overflow", true}, {health_monitor}, {contract_monitor}});
        return all;
    }

    std::unique_ptr<Plant> make_plant(const RunSpec& /*spec*/,
                                      sim::Simulator& simulator) const override {
        return std::make_unique<Tank>(simulator);
    }
    std::unique_ptr<Program> reference_firmware() const override {
        return std::make_unique<PumpFirmware>(name_ == "careful");
    }
    const PlantSyntax& syntax() const override { return *this; }

private:
    std::span<const StepKind> step_kinds() const override { return {&drain_step_, 1}; }

    StepEntry read_step(const std::string& /*kind*/, const schema::Step& entry,
                        const Location& /*where*/, const MessageSet& /*messages*/) const override {
        const double percent = entry.GetExtension(::tank::drain);
        return {{Drain{percent}}, fmt::format("{:g}%", percent)};
    }

    std::string name_;
    Controller controller_{"PumpControl", "PumpControl", "pump"};
    dbc::Signal level_{.name = "level", .unit = "%"};
    StepKind drain_step_{"drain"};
};

class TankType final : public PlantType {
public:
    std::string_view name() const override { return "tank"; }
    DataKind settings_files() const override { return {"building", "tanks", ".yaml"}; }
    std::string default_settings() const override { return "careful"; }
    std::shared_ptr<const PlantModel> load(const std::string& name,
                                           const std::string& /*encoding*/) const override {
        return std::make_shared<TankModel>(name);
    }
    std::shared_ptr<const PlantModel> restore(const recording::Header& header) const override {
        return load(header.building().name(), "");
    }
};

}  // namespace

const PlantType& tank_type() {
    static const TankType type;
    return type;
}

}  // namespace liftbench::tank
