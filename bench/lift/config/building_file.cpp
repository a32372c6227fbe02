#include <algorithm>
#include <cmath>
#include <regex>

#include <building.pb.h>
#include <fmt/format.h>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/lift/config/building_checks.hpp>
#include <liftbench/bench/lift/config/building_file.hpp>
#include <liftbench/bench/lift/lift_type.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/can_db/lift/names.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/plant/people/service_times.hpp>

namespace liftbench::bench {
namespace {

/// Parses `7`, `3-8` or `all`.
plant::Range<int> floor_range(const std::string& text, int floors, const Location& where) {
    if (lower(text) == "all") return {1, floors};
    static const std::regex form{R"((-?\d{1,3})(?: *(?:-|–|\.\.) *(\d{1,3}))?)"};
    std::smatch match;
    if (text.size() > 20 || !std::regex_match(text, match, form)) {
        throw InputError{where,
                         fmt::format("{} is neither a floor nor a range such as 3-8", quote(text))};
    }
    const plant::Range<int> range{std::stoi(match[1]), std::stoi(match[match[2].matched ? 2 : 1])};
    if (range.least < 1) {
        throw InputError{
            where,
            fmt::format("there is no floor {}: the lowest floor is 1, also if it is a basement",
                        range.least)};
    }
    if (range.most > floors || range.least > range.most) {
        throw InputError{where,
                         fmt::format("{} is not within floors 1 to {}", quote(text), floors)};
    }
    return range;
}

Layout to_layout(const schema::Building& file, const FieldLines& lines) {
    Layout layout{static_cast<int>(file.floors()),
                  static_cast<std::int32_t>(std::lround(file.floor_height() * 1000))};
    for (const Hallway hallway : front_and_back) {
        const auto& list =
            hallway == Hallway::front ? file.landings().front() : file.landings().back();
        for (int i = 0; i < list.size(); ++i) {
            const Location where =
                lines.of(fmt::format("landings.{}.{}", lower(name_of(hallway)), i));
            const auto [least, most] = floor_range(list[i], layout.floors, where);
            for (int floor = least; floor <= most; ++floor) layout.add({Floor{floor}, hallway});
        }
    }
    for (const Floor end : {Floor{1}, layout.top()}) {
        if (layout.has(Landing{end, Hallway::front}) || layout.has(Landing{end, Hallway::back}))
            continue;
        throw InputError{lines.of("landings"),
                         fmt::format("floor {} is an end floor, so it needs a landing; add it to "
                                     "\"front\" or \"back\", which together list every landing",
                                     end.number())};
    }
    return layout;
}

plant::PeopleSettings to_people(const schema::People& p) {
    const auto times = [](const schema::TimeRange& range) {
        return plant::Range<Duration>{from_seconds(range.least()), from_seconds(range.most())};
    };
    const auto counts = [](const auto& range) {
        return plant::Range<int>{static_cast<int>(range.least()), static_cast<int>(range.most())};
    };
    return {.weight = p.weight(),
            .width = counts(p.width()),
            .press = times(p.press()),
            .crossing = times(p.crossing()),
            .backing_out = times(p.backing_out()),
            .missed_openings = counts(p.missed_openings()),
            .door_look = from_seconds(p.door_look()),
            .lamp_look = from_seconds(p.lamp_look()),
            .after_press = from_seconds(p.after_press()),
            .back_off = from_seconds(p.back_off()),
            .overload_repeat = from_seconds(p.overload_repeat()),
            .random_order = p.random_order()};
}

plant::Building to_building(const schema::Building& file, const FieldLines& lines) {
    const auto& drive = file.drive();
    const auto& hoistway = file.hoistway();
    const auto& car = file.car();
    const auto& buffer = file.buffer();
    const auto& motor = file.motor();
    const auto& doors = file.doors();
    const auto& safety = file.safety();
    const auto& service = file.service();
    return {.name = file.name(),
            .layout = to_layout(file, lines),
            .bitrate = static_cast<std::uint32_t>(std::lround(file.bitrate())),
            .drive = {.fast = drive.fast(),
                      .slow = drive.slow(),
                      .level = drive.level(),
                      .acceleration = drive.acceleration(),
                      .jerk = drive.jerk(),
                      .instant_stop = drive.instant_stop(),
                      .emergency_braking = drive.emergency_braking(),
                      .sinking = drive.sinking()},
            .hoistway = {.levelling = hoistway.levelling(),
                         .floor_zone = hoistway.floor_zone(),
                         .level_tolerance = hoistway.level_tolerance(),
                         .level_range = hoistway.level_range(),
                         .mark_spacing = hoistway.mark_spacing(),
                         .limit_distance = hoistway.limit_distance(),
                         .buffer_distance = hoistway.buffer_distance()},
            .car = {.capacity = car.capacity(),
                    .slip_distance = car.slip_distance(),
                    .slip_probability = car.slip_probability() / 100,
                    .slip_load_share = car.slip_above() / 100},
            .buffer = {.stiffness = buffer.stiffness(),
                       .car_mass = buffer.car_mass(),
                       .gravity = buffer.gravity()},
            .motor = {.heat = motor.heat(),
                      .rated_rise = motor.rated_rise(),
                      .rated_acceleration = motor.rated_acceleration(),
                      .time_constant = from_seconds(motor.time_constant()),
                      .failed_fan_factor = motor.failed_fan() / 100,
                      .hold_at = motor.hold_at(),
                      .recover_at = motor.recover_at()},
            .doors = {.travel_time = from_seconds(doors.travel_time()),
                      .nudge_time = from_seconds(doors.nudge_time()),
                      .start_delay = from_seconds(doors.start_delay()),
                      .closed_at = doors.closed_at(),
                      .opened_at = doors.opened_at(),
                      .reversal_hold = from_seconds(doors.reversal_hold())},
            .people = to_people(file.people()),
            .safety = {.speed_tolerance = safety.speed_tolerance(),
                       .overspeed_share = safety.overspeed() / 100,
                       .door_zone = safety.door_zone(),
                       .reversal_deadline = from_seconds(safety.reversal_deadline())},
            .service = {.stall = from_seconds(service.stall()),
                        .park_after = from_seconds(service.park_after()),
                        .call_grace = from_seconds(service.call_grace()),
                        .lantern_deadline = from_seconds(service.lantern_deadline()),
                        .lamp_deadline = from_seconds(service.lamp_deadline()),
                        .lamp_window = from_seconds(service.lamp_window()),
                        .stop_accuracy = service.stop_accuracy(),
                        .level_limit = service.level_limit(),
                        .level_deadline = from_seconds(service.level_deadline()),
                        .fault_grace = from_seconds(service.fault_grace())}};
}

}  // namespace

plant::Building load_building(const std::string& name_or_path, const std::string& encoding) {
    const std::filesystem::path path = find_data_file(building_files, name_or_path);
    schema::Building file;
    load_yaml(shipped_file(building_files, "course"), "UTF-8", file);
    const std::uint32_t course_floors = file.floors();
    file.set_name(printable(path.stem().string()));

    const bool shipped = path != name_or_path;
    const FieldLines lines = load_yaml(path, shipped ? "UTF-8" : encoding, file);
    if (file.floors() != course_floors && !lines.has("landings")) {
        file.clear_landings();
        file.mutable_landings()->add_front("all");
    }
    plant::Building building = to_building(file, lines);
    check_consistency(building, lines);
    building.service.stall = plant::stall_limit(building);
    return building;
}

}  // namespace liftbench::bench
