#include <building.pb.h>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/lift/config/building_file.hpp>
#include <liftbench/bench/lift/lift_model.hpp>
#include <liftbench/bench/lift/lift_type.hpp>

namespace liftbench::bench {

namespace {

class LiftType final : public PlantType {
public:
    std::string_view name() const override { return "lift"; }
    DataKind settings_files() const override { return building_files; }
    std::string default_settings() const override { return "course"; }
    std::vector<std::string> settings_keys() const override {
        static const std::vector<std::string> keys = key_names(*schema::Building::descriptor());
        return keys;
    }
    std::optional<DataKind> work_files() const override { return passenger_files; }

    std::shared_ptr<const PlantModel> load(const std::string& name_or_path,
                                           const std::string& encoding) const override {
        return std::make_shared<LiftModel>(load_building(name_or_path, encoding),
                                           find_data_file(building_files, name_or_path));
    }

    std::shared_ptr<const PlantModel> restore(const recording::Header& header) const override {
        return std::make_shared<LiftModel>(recorded_building(header));
    }
};

}  // namespace

const PlantType& lift_type() {
    static const LiftType type;
    return type;
}

}  // namespace liftbench::bench
