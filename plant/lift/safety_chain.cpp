#include <cmath>

#include <fmt/format.h>

#include <liftbench/can_db/lift/names.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/plant/lift/safety_chain.hpp>

namespace liftbench::plant {

SafetyChain::SafetyChain(Lift& lift)
    : lift_{lift},
      building_{lift.building()},
      trips_{lift.channels(), safety_channel, {.timing = sim::Timing::events}},
      reversal_alarm_{lift.simulator(), sim::Phase::monitors, [this] { check_reversals(); }} {
    lift.listen(*this);
}

void SafetyChain::brake_commanded() {
    trip("brake-commanded", "an EmergencyBrake frame from another sender was true");
}

void SafetyChain::drive_commanded() {
    check_state();
    if (const auto& command = lift_.car().command()) check_sequence(*command);
}

void SafetyChain::check_state() {
    const Car& car = lift_.car();
    if (car.braked()) return;
    for (const Direction end : up_and_down) {
        if (!car.at_limit(end)) continue;
        trip("hoistway-limit", fmt::format("the car reached the {} limit switch at {:.2f} m/s",
                                           end == Direction::up ? "upper" : "lower", car.speed()));
    }
    const SafetySettings& safety = building_.safety;
    if (car.speed() >= building_.drive.fast * safety.overspeed_share - safety.speed_tolerance) {
        trip("overspeed", fmt::format("the car reached {:.3f} m/s, and Fast is {} m/s", car.speed(),
                                      building_.drive.fast));
    }

    const Speed commanded = car.command().value_or(DriveCommand{}).effective_speed();
    const bool travelling = commanded >= Speed::slow || car.faster_than(building_.drive.level);
    const auto motion = [&] {
        return fmt::format("the car moves at {:.3f} m/s with {} commanded", car.speed(),
                           name_of(commanded));
    };
    for (const Hallway hallway : front_and_back) {
        if (lift_.door(hallway).closed()) continue;
        if (!car.landing(hallway)) {
            trip("door-open-off-landing",
                 fmt::format(
                     "the {0} door is not closed at {1:.3f} m, where there is no {0} landing",
                     name_of(hallway), car.position()));
        }
        if (travelling) {
            trip("moving-door-open",
                 fmt::format("the {} door is not closed, and {}", name_of(hallway), motion()));
        }
    }
    if (travelling && lift_.overloaded()) {
        trip("moving-overloaded", fmt::format("the load is {:g} lb of {:g} lb, and {}",
                                              lift_.load(), building_.car.capacity, motion()));
    }
}

void SafetyChain::check_sequence(DriveCommand command) {
    const Car& car = lift_.car();
    const Speed speed = command.effective_speed();
    const double slow = building_.drive.slow;
    const auto wrong = [&](std::string_view why) {
        trip("drive-sequence",
             fmt::format("{} {} was commanded at {:+.3f} m/s: {}", name_of(speed),
                         name_of(command.direction), car.velocity(), why),
             why);
    };
    if (speed == Speed::fast && car.speed() < slow - building_.safety.speed_tolerance) {
        wrong("reach Slow first");
    }
    // Firmware may try anything to stop a drive that runs by itself.
    if (car.stuck()) return;
    if (speed <= Speed::level && car.faster_than(slow)) wrong("slow to Slow first");
    if (speed != Speed::stop && car.faster_than(0) &&
        car.velocity() * sign(command.direction) < 0) {
        wrong("that is against the motion");
    }
}

void SafetyChain::leaf_changed(Hallway hallway, Side side) {
    const Door& door = lift_.door(hallway);
    auto& watches = leaves_[index_of(hallway)];
    const bool touching = door.leaf(side).in_contact();
    const bool new_contact =
        !std::exchange(watches[index_of(side)].in_contact, touching) && touching;
    const bool any_contact = watches[0].in_contact || watches[1].in_contact;

    for (const Side each : left_and_right) {
        LeafWatch& watch = watches[index_of(each)];
        const std::optional<DoorCommand> command = door.leaf(each).command();
        // Closing again on someone whom the leaf still touches is no answer to the reversal.
        if (new_contact || (any_contact && command == DoorCommand::close)) watch.owed = true;
        if (command == DoorCommand::open || command == DoorCommand::nudge) watch.owed = false;

        if (!watch.owed || !command) {
            watch.deadline = never;
        } else if (watch.deadline == never) {
            watch.deadline = lift_.now() + building_.safety.reversal_deadline;
            reversal_alarm_.set_no_later_than(watch.deadline);
        }
    }
}

void SafetyChain::check_reversals() {
    for (const Hallway hallway : front_and_back) {
        for (const Side side : left_and_right) {
            const Time deadline = leaves_[index_of(hallway)][index_of(side)].deadline;
            if (deadline > lift_.now()) {
                reversal_alarm_.set_no_later_than(deadline);
                continue;
            }
            trip("reversal-ignored",
                 fmt::format(
                     "{} after a reversal, the {} {} leaf has not been commanded OPEN or NUDGE",
                     format_duration(building_.safety.reversal_deadline), name_of(hallway),
                     name_of(side)));
        }
    }
}

void SafetyChain::trip(std::string_view monitor, const std::string& detail,
                       std::string_view cause) {
    if (lift_.car().braked()) return;
    trips_.write(lift_.now(), {std::string{monitor}, detail, std::string{cause}});
    lift_.car().engage_brake();
}

}  // namespace liftbench::plant
