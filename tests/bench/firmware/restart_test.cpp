// The reference firmware when one of its nodes loses power or is reset.

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "../monitors/harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::Each;
using testing::Field;
using testing::IsEmpty;
using testing::Not;

void cut_power(Rig& rig, const std::string& node, Time from, Time until) {
    rig.after(from, [&rig, node] { rig.node(node).power_off(); });
    rig.after(until,
              [&rig, node] { rig.power_on(node_index(rig.spec(), node), ResetCause::power); });
}

void press(Rig& rig, Time time, Button button) {
    rig.after(time, [&rig, button] { lift_of(rig).panel().press(button); });
    rig.after(time + 300ms, [&rig, button] { lift_of(rig).panel().release(button); });
}

/// What the dispatcher sent from some time on.
struct DesiredFloors final : Observer {
    explicit DesiredFloors(Time start) : from{start} {}

    void frame(Time time, const BusFrame& frame, bool /*delivered*/) override {
        if (time >= from && frame.id == msg::desired_floor().id)
            sent.push_back(decode<DesiredFloor>(frame.classic()));
    }

    Time from;
    std::vector<DesiredFloor> sent;
};

std::vector<DesiredFloor> desired_floors(const LiftRun& spec, Time from) {
    DesiredFloors watcher{from};
    run(spec, std::array<Observer*, 1>{&watcher});
    return watcher.sent;
}

TEST(Restart, DriveFindsTheFloorFromJustOutsideItsZone) {
    for (const char* building : {"course", "classic", "office"}) {
        // The car has come from the first height to the second, which decides the last mark.
        for (const auto& way : {std::pair{0.15, 0.09}, {0.0, 0.09}, {0.0, -0.09}, {-0.15, -0.09}}) {
            LiftRun spec = reference_spec(building);
            spec.trips = {{0s, front(1), front(1), true}};
            spec.duration = 20s;
            spec.script = [&way](Rig& rig) {
                lift_of(rig).car().displace(way.first);
                lift_of(rig).car().displace(way.second - way.first);
            };
            EXPECT_EQ(lift_part(run(spec)).passengers.delivered, 1U)
                << building << " from " << way.first << " to " << way.second;
        }
    }
}

TEST(Restart, DriveStaysAtItsFloorUntilItHasHeardAtFloor) {
    LiftRun spec = reference_spec();
    tamper(spec, "drive", {.hears = [](Frame& frame, Time now) {
               return type_of(frame.id) != Type::at_floor || now > 1s;
           }});
    spec.duration = 1100ms;
    double position = 0;
    spec.script = [&](Rig& rig) {
        lift_of(rig).car().displace(5);
        rig.after(1s, [&] { position = lift_of(rig).car().position(); });
    };
    EXPECT_THAT(run(spec), passes());
    EXPECT_EQ(position, 5);
}

TEST(Restart, ClosedLeafOpensIfTheOtherIsNotClosed) {
    LiftRun spec = reference_spec();
    spec.duration = 4s;
    spec.script = [](Rig& rig) {
        cut_power(rig, "door-front", 500ms, 3s);
        plant::Door& door = lift_of(rig).door(Hallway::front);
        rig.after(600ms, [&door] { door.leaf(Side::right).set_command(DoorCommand::open); });
        rig.after(2s, [&door] { door.obstruct(20); });
        rig.after(2500ms, [&door] { door.obstruct(std::nullopt); });
    };
    EXPECT_THAT(run(spec).violations, Each(Field(&Violation::monitor, Not("reversal-ignored"))));
}

TEST(Restart, DispatcherWithdrawsAnOpeningDoorThoughTheDriveIsSilent) {
    LiftRun spec = reference_spec();
    spec.duration = 3s;
    tamper(spec, "dispatcher", {.hears = [](Frame& frame, Time now) {
               return type_of(frame.id) != Type::drive_speed || now < 1s;
           }});
    spec.script = [](Rig& rig) { press(rig, 1s, up_button(front(1))); };
    const std::vector<DesiredFloor> sent = desired_floors(spec, 1s);
    ASSERT_THAT(sent, testing::Contains(Field(&DesiredFloor::hallway, Hallway::front)));
    EXPECT_EQ(sent.back().hallway, Hallway::none);
}

TEST(Restart, DispatcherCallsTheCarBackBeforeItNamesADoor) {
    LiftRun spec = reference_spec();
    spec.duration = 2s;
    spec.script = [](Rig& rig) {
        cut_power(rig, "dispatcher", 200ms, 1s);
        press(rig, 500ms, up_button(front(1)));
    };
    const std::vector<DesiredFloor> sent = desired_floors(spec, 1s);
    const auto named = std::ranges::find(sent, Hallway::front, &DesiredFloor::hallway);
    ASSERT_NE(named, sent.end());
    EXPECT_GE(named - sent.begin(), 2);
}

TEST(Restart, DispatcherEndsALongTripWhoseCallWasLost) {
    LiftRun spec = reference_spec("classic");
    spec.duration = 8s;
    spec.script = [](Rig& rig) {
        press(rig, 0s, down_button(front(8)));
        cut_power(rig, "hall", 3s, 3100ms);
    };
    // Two seconds later the car is too near to floor 2 to stop there.
    EXPECT_EQ(desired_floors(spec, 7s).back(), DesiredFloor{Floor{3}});
}

TEST(Restart, DispatcherKeepsItsStopWhileALostCallIsPressedAgain) {
    LiftRun spec = reference_spec("classic");
    spec.trips = {{0s, front(8), front(1)}};
    spec.duration = 8s;
    spec.script = [](Rig& rig) { cut_power(rig, "hall", 3s, 3500ms); };
    const std::vector<DesiredFloor> sent = desired_floors(spec, 1s);
    ASSERT_THAT(sent, Not(IsEmpty()));
    EXPECT_THAT(sent, Each(Field(&DesiredFloor::floor, Floor{8})));
}

}  // namespace
}  // namespace liftbench::bench
