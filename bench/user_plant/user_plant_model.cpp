#include <cmath>

#include <fmt/format.h>
#include <recording.pb.h>

#include <liftbench/bench/os/json.hpp>
#include <liftbench/bench/rig/no_plant.hpp>
#include <liftbench/bench/spec/signal.hpp>
#include <liftbench/bench/user_plant/user_plant.hpp>
#include <liftbench/bench/user_plant/user_plant_model.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

using StoredSignal = recording::Header::UserPlant::Signal;

class RecordedFile final : public PlantFile {
public:
    std::unique_ptr<Dynamics> start(std::uint32_t /*seed*/, Log /*log*/) const override {
        throw std::logic_error{"a recorded plant cannot run"};
    }
};

class UserPlantModel final : public NoPlantModel, private PlantRecords {
public:
    UserPlantModel(const PlantType& type, Duration grace, std::shared_ptr<const PlantFile> file)
        : NoPlantModel{type, grace}, file_{std::move(file)} {}

    std::string name() const override { return printable(file_->path.filename().string()); }
    std::vector<std::filesystem::path> files() const override { return {file_->path}; }
    std::span<const dbc::Signal> signals() const override { return file_->signals; }
    bool is_input(std::size_t place) const override { return place < file_->input_starts.size(); }
    const PlantRecords& records() const override { return *this; }

    std::unique_ptr<Plant> make_plant(const RunSpec& /*spec*/,
                                      sim::Simulator& simulator) const override {
        return make_user_plant(*file_, simulator);
    }

private:
    bool is_flag(std::size_t place) const {
        return signals()[place].kind == dbc::Signal::Kind::flag;
    }

    using NoPlantModel::describe;
    void describe(recording::Header& header) const override {
        recording::Header::UserPlant& out = *header.mutable_user_plant();
        out.set_name(name());
        out.set_inputs(static_cast<std::uint32_t>(file_->input_starts.size()));
        for (const dbc::Signal& signal : signals()) {
            StoredSignal& stored = *out.add_signals();
            stored.set_name(signal.name);
            stored.set_unit(signal.unit);
            if (signal.type != dbc::Signal::Type::floating) stored.set_type(StoredSignal::INTEGER);
            if (signal.kind == dbc::Signal::Kind::flag) stored.set_type(StoredSignal::BOOLEAN);
        }
    }

    void store(const PlantEvent& event, recording::Event& stored) const override {
        const auto [place, value] = PlantSample::in(event);
        stored.mutable_plant_signal()->set_signal(static_cast<std::uint32_t>(place));
        stored.mutable_plant_signal()->set_value(value);
    }

    std::optional<PlantEvent> restore(const recording::Event& stored) const override {
        if (!stored.has_plant_signal()) return std::nullopt;
        const PlantSample sample{stored.plant_signal().signal(), stored.plant_signal().value()};
        if (sample.place >= signals().size() || !std::isfinite(sample.value)) throw DamagedRecord{};
        return sample.event();
    }

    Shown show(const PlantEvent& event) const override {
        const auto [place, value] = PlantSample::in(event);
        const Signal signal = Signal::of_plant(signals(), place);
        return {"plant", fmt::format("{} {}", signal.field->name,
                                     signal.format(is_flag(place) && value != 0 ? 1 : value))};
    }

    void add_members(const PlantEvent& event, Json& object) const override {
        const auto [place, value] = PlantSample::in(event);
        object["type"] = "plant";
        object["signal"] = signals()[place].name;
        object["value"] = is_flag(place) ? Json(value != 0) : json_number(value);
    }

    void describe_drawing(Json& object) const override {
        object["name"] = name();
        Json& all = object["signals"] = Json::array();
        for (std::size_t place = 0; place < signals().size(); ++place) {
            const Signal signal = Signal::of_plant(signals(), place);
            all.push_back({{"name", signal.name()},
                           {"unit", signal.field->unit},
                           {"flag", is_flag(place)},
                           {"input", is_input(place)}});
        }
    }

    // Rounded to what a plot can show, which makes a report much smaller.
    std::optional<std::string> sample_line(Time time, const PlantEvent& event) const override {
        const auto [place, value] = PlantSample::in(event);
        return json_line({"signal", json_rounded(to_seconds(time), 6), place,
                          json_number(std::strtod(fmt::format("{:.7g}", value).c_str(), nullptr))});
    }

    std::size_t series_of(const PlantEvent& event) const override {
        return PlantSample::in(event).place;
    }

    std::shared_ptr<const PlantFile> file_;
};

}  // namespace

std::shared_ptr<const PlantModel> user_plant(const PlantType& type, Duration grace,
                                             std::shared_ptr<const PlantFile> file) {
    return std::make_shared<UserPlantModel>(type, grace, std::move(file));
}

std::shared_ptr<const PlantModel> recorded_user_plant(const PlantType& type,
                                                      const recording::Header& header) {
    const recording::Header::UserPlant& stored = header.user_plant();
    const auto file = std::make_shared<RecordedFile>();
    file->path = stored.name();
    for (const StoredSignal& signal : stored.signals()) {
        file->signals.push_back(
            signal.type() == StoredSignal::BOOLEAN   ? boolean_signal(signal.name())
            : signal.type() == StoredSignal::INTEGER ? integer_signal(signal.name(), signal.unit())
                                                     : real_signal(signal.name(), signal.unit()));
    }
    if (stored.inputs() > file->signals.size()) throw DamagedRecord{};
    file->input_starts.resize(stored.inputs());
    return user_plant(type, {}, file);
}

}  // namespace liftbench::bench
