#include "config_file.hpp"

#include <yaml-cpp/yaml.h>

#include <liftbench/can_db/lift/names.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::firmware {
namespace {

class Reader {
public:
    explicit Reader(const std::filesystem::path& path) : file_{path.string()} {}

    [[noreturn]] void reject(const YAML::Node& node, const std::string& cause) const {
        throw InputError{{file_, node.Mark().line + 1}, cause};
    }

    int number(const YAML::Node& parent, const std::string& key, int least, int most) const {
        const int value = parent[key].as<int>(least - 1);
        if (value < least || value > most) {
            reject(parent, key + " must be a whole number from " + std::to_string(least) + " to " +
                               std::to_string(most));
        }
        return value;
    }

    Layout layout(const YAML::Node& building) const {
        Layout layout{number(building, "floors", 2, Floor::highest),
                      number(building, "floor_height_mm", 1, 40'000)};
        for (const Hallway hallway : front_and_back) {
            for (const YAML::Node& floor : building[lower(name_of(hallway)) + "_landings"]) {
                const Landing landing{Floor{floor.as<int>()}, hallway};
                if (!layout.has(landing.floor)) reject(floor, "a landing is outside the building");
                layout.add(landing);
            }
        }
        return layout;
    }

    Ratings ratings(const YAML::Node& building) const {
        constexpr int most = 100'000;
        return {.fast_mm_s = number(building, "fast_mm_s", 1, most),
                .slow_mm_s = number(building, "slow_mm_s", 1, most),
                .level_mm_s = number(building, "level_mm_s", 1, most),
                .acceleration_mm_s2 = number(building, "acceleration_mm_s2", 1, most),
                .jerk_mm_s3 = number(building, "jerk_mm_s3", 0, most),
                .floor_zone_mm = number(building, "floor_zone_mm", 1, most),
                .mark_spacing_mm = number(building, "mark_spacing_mm", 1, most),
                .capacity_tenth_lb = number(building, "capacity_tenth_lb", 1, most),
                .levelling = building["levelling"].as<bool>(),
                .instant_stop = building["instant_stop"].as<bool>()};
    }

    ControllerId controller(const YAML::Node& name, const Layout& layout) const {
        for (const ControllerId controller : controllers_of(layout)) {
            if (name_of(controller) == name.as<std::string>()) return controller;
        }
        reject(name, "the building has no controller " + quote(name.as<std::string>()));
    }

    DeclaredPeriod period(const YAML::Node& entry) const {
        const auto id =
            FrameId::extended(static_cast<std::uint32_t>(number(entry, "id", 0, 0xFFFF)));
        if (entry["never"].as<bool>()) return {id, never};
        return {id, std::chrono::microseconds{number(entry, "period_us", 0, 60'000'000)}};
    }

    static LiftbenchBus rates(const YAML::Node& bus) {
        return {.bitrate = bus["bitrate"].as<std::uint32_t>(0),
                .data_bitrate = bus["data_bitrate"].as<std::uint32_t>(0)};
    }

private:
    std::string file_;
};

}  // namespace

ConfigFile::ConfigFile(const std::filesystem::path& path) {
    const Reader read{path};
    try {
        const YAML::Node root = YAML::Load(read_text(path, "UTF-8", 1 << 20));  // JSON is YAML
        if (const YAML::Node building = root["building"]) {
            config_.layout = read.layout(building);
            config_.ratings = read.ratings(building);
        }
        config_.node_number = read.number(root, "number", 1, UINT8_MAX);
        if (root["reset_cause"].as<std::string>("") == "PIN") config_.reset_cause = ResetCause::pin;
        for (const YAML::Node& name : root["controllers"]) {
            controllers_.push_back(read.controller(name, config_.layout));
        }
        for (const YAML::Node& entry : root["periods"]) periods_.push_back(read.period(entry));
        for (const YAML::Node& bus : root["buses"]) {
            bus_names_.push_back(bus["name"].as<std::string>());
            interfaces_.push_back(bus["interface"].as<std::string>(""));
            buses_.push_back(read.rates(bus));
        }
        if (buses_.empty()) {
            bus_names_.emplace_back("bus");
            buses_.push_back(read.rates(root));
        }
    } catch (const YAML::Exception& error) {
        throw InputError{{path.string(), error.mark.line + 1}, error.msg};
    }
    config_.controllers = controllers_;
    config_.periods = periods_;
    config_.refresh_wires = has_plant();
    for (std::size_t i = 0; i < buses_.size(); ++i) buses_[i].name = bus_names_[i].c_str();
}

}  // namespace liftbench::firmware
