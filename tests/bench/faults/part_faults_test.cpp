#include <algorithm>
#include <climits>

#include "fault_bench.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct PartFaults : testing::Test, FaultBench {
    /// The values that a flag took in turn.
    std::vector<bool> flags(FrameId id, Time from, Time until) const {
        std::vector<bool> values;
        for (const Stamped& entry : seen(id, from, until)) {
            const bool value = decode<bool>(entry.frame);
            if (values.empty() || values.back() != value) values.push_back(value);
        }
        return values;
    }

    plant::Lift& lift() { return lift_of(rig()); }
};

TEST_F(PartFaults, AStuckSensorLiesAtOnceWhileThePlantKeepsTheTruth) {
    const FrameId closed = msg::door_closed(Hallway::back, Side::left).id;
    inject("{stick: bus.DoorClosed_Back_Left, at: false, from: 1030ms, for: 1s}");
    run_until(1500ms);
    EXPECT_TRUE(lift().doors_closed());
    run_until(3s);
    EXPECT_THAT(flags(closed, 1030ms, 1035ms), ElementsAre(false));
    EXPECT_THAT(flags(closed, 1030ms, 2030ms), ElementsAre(false));
    EXPECT_THAT(flags(closed, 2030ms, 2035ms), ElementsAre(true));
}

TEST_F(PartFaults, ASensorSticksAtItsPresentValueOnTheBusAndOnItsWire) {
    const auto alarm = msg::car_weight_alarm();
    inject("{stick: CarWeightAlarm, for: 1s}");
    lift().add_load(1500);
    run_until(2s);
    EXPECT_THAT(flags(alarm.id, 0s, 1s), ElementsAre(false));
    EXPECT_THAT(flags(alarm.id, 1s, 2s), ElementsAre(true));
    ASSERT_EQ(seen(alarm.wire().id).size(), 1U);
    EXPECT_EQ(seen(alarm.wire().id)[0].time, 1s);
}

TEST_F(PartFaults, TheLatestStickCountsAndTheEarlierOutlastsIt) {
    const auto weight = [&](Time from) {
        return decode<std::uint16_t>(seen(msg::car_weight().id, from).at(0).frame);
    };
    inject("{stick: CarWeight, at: 100lb, for: 3s}");
    inject("{stick: CarWeight, at: 200lb, from: 1s, for: 1s}");
    run_until(4s);
    EXPECT_THAT((std::vector{weight(0s), weight(1s), weight(2s), weight(3s)}),
                ElementsAre(1000, 2000, 1000, 0));
}

TEST_F(PartFaults, AButtonThatSticksDownMakesACall) {
    const Button button = up_button(front(3));
    inject("{stick: Wire_HallCall_3_Front_Up, at: true, from: 1s, for: 1s}");
    run_until(3s);
    EXPECT_THAT(flags(msg::call(button).wire().id, 1s, 3s), ElementsAre(true, false));
    EXPECT_TRUE(lift().panel().lit(button));
}

TEST_F(PartFaults, AButtonThatSticksUpMakesNoCallAndBreaksNoRule) {
    const Button button = up_button(front(3));
    inject("{stick: wire.HallCall_3_Front_Up}");
    press(button);
    run_until(2s);
    EXPECT_THAT(seen(msg::call(button).wire().id), IsEmpty());
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(PartFaults, ALampThatSticksLitKeepsAPassengerFromCalling) {
    spec.trips = {{0s, front(3), front(4)}};
    inject("{stick: HallLight_3_Front_Up, at: on, for: 2s}");
    run_until(3s);
    EXPECT_GE(seen(msg::call(up_button(front(3))).wire().id).at(0).time, 2s);
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(PartFaults, AStuckDoorMotorIgnoresItsWireUntilItIsFree) {
    const plant::Leaf& leaf = lift().door(Hallway::front).leaf(Side::left);
    inject("{stick: DoorMotor_Front_Left, for: 1500ms}");
    press(up_button(front(1)));
    run_until(1500ms);
    EXPECT_EQ(leaf.command(), DoorCommand::open);
    EXPECT_EQ(leaf.position(), 0);
    run_until(2s);
    EXPECT_THAT(flags(msg::door_closed(Hallway::front, Side::left).id, 1500ms, 2s),
                ElementsAre(true, false));
}

TEST_F(PartFaults, ASensorThatFailsAtRandomLiesInEachFailureOnly) {
    const FrameId closed = msg::door_closed(Hallway::back, Side::left).id;
    inject("{stick: bus.DoorClosed_Back_Left, at: false, availability: 50%, mttr: 400ms, for: 5s}");
    run_until(5s);
    ASSERT_GE(changes.size(), 6U);
    for (std::size_t i = 0; i + 1 < changes.size(); ++i) {
        const auto [since, failed] = changes[i];
        const Time on_the_bus = since + 20ms;  // a change waits its turn, and 10 ms after another
        EXPECT_THAT(flags(closed, on_the_bus, changes[i + 1].first), testing::Each(!failed));
    }
    EXPECT_GE(flags(closed, 0s, 5s).size(), 6U);
}

TEST_F(PartFaults, AMotorThatFailsAtRandomRunsAwayInEachFailureOnly) {
    const plant::Leaf& leaf = lift().door(Hallway::front).leaf(Side::left);
    inject("{stick: DoorMotor_Front_Left, at: OPEN, availability: 90%, mttr: 80ms, for: 5s}");
    double before = 0;
    int rises = 0;
    for (Time time = 1ms; time < 5s; time += 1ms) {
        const bool failed = !changes.empty() && changes.back().second;
        const std::size_t count = changes.size();
        run_until(time);
        const bool rose = leaf.position() > before;
        before = leaf.position();
        EXPECT_TRUE(!rose || failed || changes.size() > count) << sim::seconds(time);
        rises += rose ? 1 : 0;
    }
    EXPECT_GT(rises, 0);
    EXPECT_GE(changes.size(), 6U);
}

TEST_F(PartFaults, AStuckNudgeIsNotTheFirmwaresCommand) {
    inject("{stick: DoorMotor_Front_*, at: NUDGE}");
    run_until(1s);
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(PartFaults, ARunawayDriveBreaksOnlyTheRulesOfTrueMotion) {
    inject("{stick: Drive, at: FAST DOWN}");
    run_until(1s);
    rig().wires().write(0, msg::drive().wire().frame({Speed::slow, Direction::up}));
    rig().wires().write(0, msg::drive().wire().frame({}));
    run_until(2s);
    EXPECT_GT(decode<DriveSpeed>(seen(msg::drive_speed().id, 1s).at(0).frame).speed_mm_s, 900);
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("hoistway-limit")));
}

TEST_F(PartFaults, AFreedDriveObeysItsWireAgain) {
    inject("{stick: Drive, at: LEVEL UP, for: 500ms}");
    run_until(400ms);
    EXPECT_DOUBLE_EQ(lift().car().velocity(), 0.05);
    run_until(3s);
    EXPECT_FALSE(lift().car().moving());
    EXPECT_THAT(errors(), IsEmpty());
}

TEST_F(PartFaults, AFailedBrakeLetsTheCarSinkUntilTheLastSuchFaultEnds) {
    inject("{power_off: drive}");
    inject("{fail: brake, for: 500ms}");
    inject("{fail: Brake, for: 1s}");
    run_until(1s);
    EXPECT_NEAR(lift().car().velocity(), -0.5, 0.01);
    run_until(2s);
    EXPECT_LT(decode<std::int32_t>(seen(msg::car_level_position().id).back().frame), 0);
    EXPECT_FALSE(lift().car().moving());
}

TEST_F(PartFaults, AFailedFanHoldsTheCarToSlowUntilItIsMended) {
    spec = reference_spec("office");
    spec.building.motor.time_constant = 1s;
    spec.building.motor.rated_acceleration = 100;
    inject("{fail: fan, for: 12s}");
    press(car_button(front(20)));
    run_until(20s);
    const auto slowest = [&](Time from, Time until) {
        int least = INT_MAX;
        for (const Stamped& entry : seen(msg::drive_speed().id, from, until))
            least = std::min<int>(least, decode<DriveSpeed>(entry.frame).speed_mm_s);
        return least;
    };
    EXPECT_LT(slowest(5s, 12s), 2000);
    EXPECT_EQ(slowest(19s, 20s), 2500);
}

}  // namespace
}  // namespace liftbench::bench
