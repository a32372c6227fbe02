#include <algorithm>
#include <cmath>
#include <initializer_list>

#include <fmt/format.h>

#include <liftbench/bench/lift/config/building_checks.hpp>
#include <liftbench/can_db/core/messages.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/plant/lift/drive_profile.hpp>

namespace liftbench::bench {
namespace {

using SettingNames = std::initializer_list<std::string>;

/// Absorbs the rounding of sums of lengths, in metres.
constexpr double length_rounding = 1e-9;

[[noreturn]] void refuse_settings(const FieldLines& lines, SettingNames names,
                                  const std::string& cause) {
    const auto* const given =
        std::ranges::find_if(names, [&](const std::string& name) { return lines.has(name); });
    throw InputError{lines.of(given != names.end() ? *given : *names.begin()), cause};
}

void check_order(const plant::Building& b, const FieldLines& lines) {
    const auto require = [&](bool holds, const std::string& low, std::string_view relation,
                             const std::string& high) {
        if (holds) return;
        refuse_settings(lines, {low, high},
                        fmt::format("{} must be {} {}; change one of them", low, relation, high));
    };
    const auto ordered = [&](auto range, const std::string& name) {
        require(range.least <= range.most, name + ".least", "at most", name + ".most");
    };
    require(b.drive.level < b.drive.slow, "drive.level", "below", "drive.slow");
    require(b.drive.slow < b.drive.fast, "drive.slow", "below", "drive.fast");
    require(b.drive.jerk == 0 || b.drive.jerk >= b.drive.acceleration / 10, "drive.jerk",
            "0, or reach in 10 s", "drive.acceleration");
    require(b.hoistway.level_tolerance < b.hoistway.floor_zone, "hoistway.level_tolerance", "below",
            "hoistway.floor_zone");
    require(b.hoistway.floor_zone <= b.hoistway.level_range, "hoistway.floor_zone", "at most",
            "hoistway.level_range");
    require(b.hoistway.floor_zone <= b.safety.door_zone, "hoistway.floor_zone", "at most",
            "safety.door_zone");
    require(b.safety.speed_tolerance < b.drive.fast * (b.safety.overspeed_share - 1),
            "safety.speed_tolerance", "below the margin of", "safety.overspeed");
    require(b.motor.recover_at < b.motor.hold_at, "motor.recover_at", "below", "motor.hold_at");
    require(b.people.weight <= b.car.capacity, "people.weight", "at most", "car.capacity");
    ordered(b.people.width, "people.width");
    ordered(b.people.press, "people.press");
    ordered(b.people.crossing, "people.crossing");
    ordered(b.people.backing_out, "people.backing_out");
    ordered(b.people.missed_openings, "people.missed_openings");
}

Duration usual_period(FrameId id) { return period_of(id, {}); }

/// A frame may take its period to arrive, and whoever acts on it may take as long again.
void check_deadlines(const plant::Building& b, const FieldLines& lines) {
    const auto require = [&](const std::string& name, Duration time, Duration least,
                             std::string_view messages) {
        if (time >= least) return;
        refuse_settings(
            lines, {name},
            fmt::format(
                "{} is {}, but firmware needs {} to hear of it through {}; give at least that",
                name, format_duration(time), format_duration(least), messages));
    };
    const Duration reversal = 2 * usual_period(msg::door_reversal(Hallway::front, Side::left).id);
    const Duration door = 2 * usual_period(msg::door_closed(Hallway::front, Side::left).id);
    const Duration call =
        2 * (usual_period(msg::call({{Floor{1}, Hallway::front}, Direction::up}).id) +
             usual_period(msg::desired_floor().id));
    require("safety.reversal_deadline", b.safety.reversal_deadline, reversal, "DoorReversal");
    require("doors.reversal_hold", b.doors.reversal_hold, reversal, "DoorReversal");
    require("service.lantern_deadline", b.service.lantern_deadline, door, "DoorClosed");
    require("service.lamp_deadline", b.service.lamp_deadline, door, "DoorClosed");
    require("service.lamp_window", b.service.lamp_window, door, "DoorClosed");
    require("service.call_grace", b.service.call_grace, call, "HallCall and DesiredFloor");
}

/// How far the car goes while the drive takes it from one steady speed to another.
double distance_between_speeds(const plant::DriveSettings& drive, double from, double to) {
    double distance = 0;
    for (const sim::Ramp& ramp : plant::plan_drive(drive, from, 0, to)) {
        const double t = ramp.seconds;
        distance += (from + (ramp.acceleration / 2 + ramp.jerk * t / 6) * t) * t;
        from = ramp.end_velocity;
    }
    return distance;
}

void check_shortest_trip(const plant::Building& b, const FieldLines& lines) {
    constexpr double seconds_at_slow = 0.5;  // the time to command FAST, and to take it back
    const plant::HoistwaySettings& hoistway = b.hoistway;
    const double off_floor = hoistway.levelling ? hoistway.level_tolerance : hoistway.floor_zone;
    const double needed = distance_between_speeds(b.drive, 0, b.drive.slow) +
                          seconds_at_slow * b.drive.slow +
                          distance_between_speeds(b.drive, b.drive.slow, b.drive.level) +
                          distance_between_speeds(b.drive, b.drive.level, 0) + 2 * off_floor;
    if (needed <= b.position(Floor{2})) return;
    refuse_settings(
        lines, {"drive.slow", "drive.acceleration", "drive.jerk", "floor_height"},
        fmt::format("use-fast wants FAST on a trip of one floor, but reaching Slow for that and "
                    "stopping again takes {:.2f} m; lower drive.slow, or raise floor_height, "
                    "drive.acceleration or drive.jerk",
                    needed));
}

void check_level_tolerance(const plant::Building& b, const FieldLines& lines) {
    const auto require = [&](const std::string& name, double limit) {
        if (b.hoistway.level_tolerance <= limit + length_rounding) return;
        refuse_settings(
            lines, {"hoistway.level_tolerance", name},
            fmt::format("the Level sensors call the car level {:g} mm from a floor, but "
                        "the monitor levelling allows {:g} mm; lower "
                        "hoistway.level_tolerance or raise {}",
                        1000 * b.hoistway.level_tolerance, 1000 * limit, name));
    };
    require("service.stop_accuracy", b.service.stop_accuracy);
    require("service.level_limit", b.service.level_limit);
}

void check_slip(const plant::Building& b, const FieldLines& lines) {
    if (b.car.slip_probability == 0) return;
    // Where a floor has two doors, two crossings can end at once.
    const bool two_doors = (b.layout.landings[0] & b.layout.landings[1]) != 0;
    const double sunk = b.hoistway.level_tolerance + (two_doors ? 2 : 1) * b.car.slip_distance;
    const std::string slip = fmt::format(
        "cable slip can leave the car {:g} mm below a floor with a door open", 1000 * sunk);
    const auto require = [&](const std::string& name, bool holds) {
        if (holds) return;
        refuse_settings(lines, {"car.slip_distance", name, "hoistway.level_tolerance"},
                        fmt::format("{}, which is beyond {}; raise that or lower car.slip_distance",
                                    slip, name));
    };
    require("hoistway.floor_zone", sunk <= b.hoistway.floor_zone + length_rounding);
    require("hoistway.limit_distance", sunk < b.hoistway.limit_distance);

    const double excess = sunk - b.service.level_limit;
    if (excess <= length_rounding) return;
    const double peak = std::min(b.drive.level, std::sqrt(2 * excess * b.drive.acceleration));
    const double seconds = excess / peak + peak / (2 * b.drive.acceleration);
    const Duration needed = from_seconds(std::ceil(100 * seconds) / 100) + 200ms;  // to hear of it
    if (needed <= b.service.level_deadline) return;
    refuse_settings(
        lines,
        {"service.level_deadline", "car.slip_distance", "service.level_limit", "drive.level",
         "drive.acceleration", "hoistway.level_tolerance"},
        fmt::format("{}, and at drive.level it takes {} to come within service.level_limit; raise "
                    "service.level_deadline to that, or lower car.slip_distance",
                    slip, format_duration(needed)));
}

}  // namespace

void check_consistency(const plant::Building& building, const FieldLines& lines) {
    check_order(building, lines);
    check_deadlines(building, lines);
    check_shortest_trip(building, lines);
    if (!building.hoistway.levelling) return;
    check_level_tolerance(building, lines);
    check_slip(building, lines);
}

}  // namespace liftbench::bench
