#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/lift/config/building_values.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/plant/lift/trip_time.hpp>

namespace liftbench::bench {
namespace {

using plant::Building;

/// No trip in any building is longer, in metres.
constexpr double longest_distance = 10'000;

/// The most time that a change of speed between rest and `speed` takes.
double ramp_time(const Building& building, double speed) {
    const plant::DriveSettings& drive = building.drive;
    return speed / drive.acceleration + (drive.jerk > 0 ? drive.acceleration / drive.jerk : 0);
}

/// The least time in which the motor, from cold and with its fan, can overheat.
double time_to_overheat(const Building& building) {
    const plant::MotorSettings& motor = building.motor;
    const double rise =
        motor.rated_rise * (1 + building.drive.acceleration / motor.rated_acceleration);
    if (!motor.heat || rise <= motor.hold_at) return to_seconds(longest_run);
    return -to_seconds(motor.time_constant) * std::log(1 - motor.hold_at / rise);
}

/// The longest that a trip may take, at Slow if the motor can overheat.
double trip_seconds(const Building& building, double metres) {
    metres = std::min(std::abs(metres), longest_distance);
    const double cool = to_seconds(plant::longest_trip_time(building, metres));
    return cool + (building.motor.heat ? metres / building.drive.slow : 0);
}

/// A speed that a trip surely reaches, even if the drive slows down a second early, misjudges its
/// place by two marks, and creeps for half a metre.
double peak_speed(const Building& building, double metres) {
    const plant::DriveSettings& drive = building.drive;
    const double room = std::max(std::abs(metres) - 2 * building.hoistway.mark_spacing - 0.5, 0.0);
    // The root of: speed * (ramp_time(speed) + 1 s) = room.
    const double lag = (ramp_time(building, 0) + 1) * drive.acceleration;
    const double reached = (std::sqrt(lag * lag + 4 * drive.acceleration * room) - lag) / 2;
    const double cool = (time_to_overheat(building) - ramp_time(building, 0)) * drive.acceleration;
    return std::min({reached, drive.fast, std::max(cool, drive.slow)});
}

using OneArgument = double (*)(const Building&, double);

const std::map<std::string, OneArgument>& functions_of_one() {
    static const std::map<std::string, OneArgument> functions{
        {"abs", [](const Building&, double x) { return std::abs(x); }},
        {"exp", [](const Building&, double x) { return std::exp(x); }},
        {"sqrt", [](const Building&, double x) { return std::sqrt(x); }},
        {"whole", [](const Building&, double x) { return std::floor(x); }},
        {"peak", peak_speed},
        {"ramp", ramp_time},
        {"trip", trip_seconds}};
    return functions;
}

std::vector<std::string> function_names() {
    std::vector<std::string> names{"if", "max", "min"};
    for (const auto& entry : functions_of_one()) names.push_back(entry.first);
    return names;
}

formula::Value call_function(const Building& building, const std::string& name,
                             std::span<const formula::Value> arguments, const Location& where) {
    const auto number = [&](const formula::Value& value) { return formula::number(value, where); };
    if (name == "min") return number(std::ranges::min(arguments, {}, number));
    if (name == "max") return number(std::ranges::max(arguments, {}, number));
    if (name == "if") {
        if (arguments.size() != 3) throw InputError{where, "write if(CONDITION, THEN, ELSE)"};
        return arguments[number(arguments[0]) != 0 ? 1 : 2];
    }
    const auto found = functions_of_one().find(name);
    if (found == functions_of_one().end()) {
        throw InputError{where, fmt::format("there is no function {}; {}", quote(name),
                                            suggest(name, function_names()))};
    }
    if (arguments.size() != 1) throw InputError{where, name + " takes one number"};
    return found->second(building, number(arguments[0]));
}

std::string side_word(Hallway hallway) { return hallway == Hallway::front ? "Front" : "Back"; }

}  // namespace

BuildingValues::BuildingValues(const Building& building) : building_{building} {
    const Building& b = building;
    const auto flag = [](bool value) { return value ? 1.0 : 0.0; };
    values_ = {{"front", "Front"},
               {"back", "Back"},
               {"up", "Up"},
               {"down", "Down"},
               {"floors", static_cast<double>(b.layout.floors)},
               {"floor_height", b.position(Floor{2})},
               {"has_front", flag(b.layout.has(Hallway::front))},
               {"has_back", flag(b.layout.has(Hallway::back))},
               {"stroke", to_seconds(b.doors.start_delay + b.doors.travel_time)},
               {"drive.fast", b.drive.fast},
               {"drive.slow", b.drive.slow},
               {"drive.level", b.drive.level},
               {"drive.acceleration", b.drive.acceleration},
               {"drive.jerk", b.drive.jerk},
               {"drive.emergency_braking", b.drive.emergency_braking},
               {"drive.sinking", b.drive.sinking},
               {"hoistway.levelling", flag(b.hoistway.levelling)},
               {"hoistway.floor_zone", b.hoistway.floor_zone},
               {"hoistway.level_tolerance", b.hoistway.level_tolerance},
               {"hoistway.level_range", b.hoistway.level_range},
               {"hoistway.mark_spacing", b.hoistway.mark_spacing},
               {"hoistway.limit_distance", b.hoistway.limit_distance},
               {"hoistway.buffer_distance", b.hoistway.buffer_distance},
               {"car.capacity", b.car.capacity},
               {"motor.heat", flag(b.motor.heat)},
               {"motor.rated_rise", b.motor.rated_rise},
               {"motor.rated_acceleration", b.motor.rated_acceleration},
               {"motor.time_constant", to_seconds(b.motor.time_constant)},
               {"motor.failed_fan", 100 * b.motor.failed_fan_factor},
               {"motor.hold_at", b.motor.hold_at},
               {"doors.travel_time", to_seconds(b.doors.travel_time)},
               {"doors.nudge_time", to_seconds(b.doors.nudge_time)},
               {"doors.start_delay", to_seconds(b.doors.start_delay)},
               {"doors.closed_at", b.doors.closed_at},
               {"doors.opened_at", b.doors.opened_at},
               {"doors.reversal_hold", to_seconds(b.doors.reversal_hold)},
               {"people.weight", b.people.weight},
               {"people.crossing.most", to_seconds(b.people.crossing.most)},
               {"people.door_look", to_seconds(b.people.door_look)},
               {"people.lamp_look", to_seconds(b.people.lamp_look)},
               {"safety.speed_tolerance", b.safety.speed_tolerance},
               {"safety.overspeed", 100 * b.safety.overspeed_share},
               {"safety.door_zone", b.safety.door_zone},
               {"safety.reversal_deadline", to_seconds(b.safety.reversal_deadline)},
               {"service.park_after", to_seconds(b.service.park_after)},
               {"service.call_grace", to_seconds(b.service.call_grace)},
               {"service.lantern_deadline", to_seconds(b.service.lantern_deadline)},
               {"service.lamp_deadline", to_seconds(b.service.lamp_deadline)},
               {"service.lamp_window", to_seconds(b.service.lamp_window)},
               {"service.level_limit", b.service.level_limit},
               {"service.level_deadline", to_seconds(b.service.level_deadline)}};
}

bool BuildingValues::has(const std::string& name) const {
    const auto part = values_.lower_bound(name + '.');
    return values_.contains(name) ||
           (part != values_.end() && part->first.starts_with(name + '.')) ||
           std::ranges::count(function_names(), name) > 0;
}

void BuildingValues::set(const std::string& name, Landing landing) {
    const Landing across{landing.floor, opposite(landing.hallway)};
    set(name, fmt::format("{}_{}", landing.floor.number(), side_word(landing.hallway)));
    set(name + ".floor", static_cast<double>(landing.floor.number()));
    set(name + ".height", building_.position(landing.floor));
    set(name + ".side", side_word(landing.hallway));
    set(name + ".opposite", side_word(across.hallway));
    set(name + ".two_doors", building_.layout.has(across) ? 1.0 : 0.0);
    set(name + ".way", landing.floor == building_.layout.top() ? "Down" : "Up");
}

formula::Value BuildingValues::find(const std::string& name,
                                    std::span<const formula::Value> arguments,
                                    const Location& where) const {
    if (!arguments.empty()) return call_function(building_, name, arguments, where);
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    std::vector<std::string> names;
    names.reserve(values_.size());
    for (const auto& entry : values_) names.push_back(entry.first);
    throw InputError{where,
                     fmt::format("there is no value {}; {}", quote(name), suggest(name, names))};
}

}  // namespace liftbench::bench
