#pragma once

#include <liftbench/can_db/core/messages.hpp>
#include <liftbench/plant/lift/lift.hpp>

namespace liftbench::test {

inline plant::Building course() {
    plant::Building building{.name = "course",
                             .layout = {.floors = 8, .floor_height_mm = 5000},
                             .bitrate = 250'000,
                             .drive = {.fast = 5,
                                       .slow = 0.25,
                                       .level = 0.05,
                                       .acceleration = 1,
                                       .emergency_braking = 3,
                                       .sinking = 0.5},
                             .hoistway = {.levelling = true,
                                          .floor_zone = 0.08,
                                          .level_tolerance = 0.005,
                                          .level_range = 0.085,
                                          .mark_spacing = 0.1,
                                          .limit_distance = 1,
                                          .buffer_distance = 0.2},
                             .car = {.capacity = 1400,
                                     .slip_distance = 0.01,
                                     .slip_probability = 0.1,
                                     .slip_load_share = 2.0 / 3},
                             .buffer = {.stiffness = 600e3, .car_mass = 1500, .gravity = 9.81},
                             .motor = {.rated_rise = 60,
                                       .rated_acceleration = 1,
                                       .time_constant = 600s,
                                       .failed_fan_factor = 3,
                                       .hold_at = 80,
                                       .recover_at = 60},
                             .doors = {.travel_time = 2s,
                                       .nudge_time = 20s,
                                       .start_delay = 40ms,
                                       .closed_at = 1,
                                       .opened_at = 49,
                                       .reversal_hold = 200ms},
                             .people = {.weight = 150,
                                        .width = {20, 45},
                                        .press = {250ms, 1s},
                                        .crossing = {1s, 2s},
                                        .backing_out = {2s, 4s},
                                        .missed_openings = {3, 5},
                                        .door_look = 100ms,
                                        .lamp_look = 200ms,
                                        .after_press = 500ms,
                                        .back_off = 10s,
                                        .overload_repeat = 10s,
                                        .random_order = true},
                             .safety = {.speed_tolerance = 0.002,
                                        .overspeed_share = 1.15,
                                        .door_zone = 0.2,
                                        .reversal_deadline = 200ms},
                             .service = {.level_limit = 0.02}};
    for (const int f : {1, 3, 4, 5, 6, 7, 8}) building.layout.add({Floor{f}, Hallway::front});
    for (const int f : {1, 2, 7}) building.layout.add({Floor{f}, Hallway::back});
    return building;
}

inline plant::Building classic() {
    plant::Building building = course();
    building.name = "classic";
    building.drive.fast = 1;
    building.drive.instant_stop = true;
    building.hoistway.levelling = false;
    return building;
}

inline plant::Building office() {
    plant::Building building = course();
    building.name = "office";
    building.layout = {.floors = 20, .floor_height_mm = 3500};
    for (int f = 1; f <= 20; ++f) building.layout.add({Floor{f}, Hallway::front});
    building.bitrate = 500'000;
    building.drive.fast = 2.5;
    building.drive.jerk = 1.5;
    building.motor.heat = true;
    building.people.random_order = false;
    return building;
}

/// A lift without firmware or safety chain: the test writes its wires.
struct BareLift {
    explicit BareLift(plant::Building settings = course(), std::uint32_t seed = 1)
        : building{std::move(settings)}, lift{simulator, building, seed} {}

    void until(Time time) { simulator.run_until(time); }
    void wait(Duration duration) { until(simulator.now() + duration); }

    template <typename Value>
    Value read(Message<Value> message) const {
        return decode<Value>(lift.read(message.id));
    }
    template <typename Value>
    void write(Message<Value> message, Value value) {
        lift.write(message.wire().frame(value));
    }
    void drive(Speed speed, Direction direction) { write(msg::drive(), {speed, direction}); }
    void door(DoorCommand command, Hallway hallway = Hallway::front) {
        for (const Side side : left_and_right) write(msg::door_motor(hallway, side), command);
    }
    void place(double metres) { car.displace(metres - car.position()); }

    plant::Building building;
    sim::Simulator simulator;
    plant::Lift lift;
    plant::Car& car = lift.car();
};

}  // namespace liftbench::test
