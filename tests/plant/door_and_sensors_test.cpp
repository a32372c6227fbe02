#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <liftbench/can_db/lift/message_set.hpp>
#include <liftbench/can_db/lift/names.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/plant/lift/sensors.hpp>

#include "buildings.hpp"

namespace liftbench::plant::doors_tests {
namespace {

using enum DoorCommand;
using test::BareLift;
using testing::ElementsAre;

constexpr double exact = 1e-7;
constexpr Hallway front = Hallway::front;
constexpr Side left = Side::left;

class DoorLeaf : public testing::Test, protected BareLift {
protected:
    double position_at(Time time) {
        until(time);
        return leaf_.position();
    }

    /// Whether `flag` turns to `value` within a few nanoseconds of `time`.
    bool turns(Message<bool> flag, bool value, Time time) {
        until(time - 3ns);
        const bool before = read(flag);
        until(time + 3ns);
        return before != value && read(flag) == value;
    }

    void close_from_open_at_3s(DoorCommand command) {
        door(open);
        until(3s);
        door(command);
    }

    Door& door_ = lift.door(front);
    Leaf& leaf_ = door_.leaf(left);
    const Message<bool> closed_ = msg::door_closed(front, left);
    const Message<bool> opened_ = msg::door_opened(front, left);
    const Message<bool> reversal_ = msg::door_reversal(front, left);
};

TEST_F(DoorLeaf, StartsFortyMillisecondsAfterItsCommandAndTravelsForTwoSeconds) {
    door(open);
    EXPECT_EQ(position_at(40ms), 0);
    EXPECT_NEAR(position_at(1040ms), 25, exact);
    EXPECT_NEAR(position_at(2040ms), 50, exact);
    EXPECT_EQ(position_at(9s), 50);
    door(close);
    EXPECT_EQ(position_at(9040ms), 50);
    EXPECT_NEAR(position_at(10040ms), 25, exact);
    EXPECT_EQ(position_at(20s), 0);
}

TEST_F(DoorLeaf, TakesTwentySecondsOnNudge) {
    close_from_open_at_3s(nudge);
    EXPECT_NEAR(position_at(13040ms), 25, exact);
    EXPECT_TRUE(turns(closed_, true, 22640ms));
}

TEST_F(DoorLeaf, PausesAtAChangeOfDirection) {
    door(open);
    until(1040ms);
    door(close);
    EXPECT_NEAR(position_at(1080ms), 25, exact);
    EXPECT_NEAR(position_at(1120ms), 24, exact);
}

TEST_F(DoorLeaf, DoesNotPauseForARefreshOrFromCloseToNudge) {
    close_from_open_at_3s(close);
    until(3020ms);
    door(close);
    until(4040ms);
    door(nudge);
    EXPECT_NEAR(position_at(4080ms), 24.9, exact);
}

TEST_F(DoorLeaf, StopsAtOnceOnStopOrAtRestAndThenStartsAnew) {
    door(open);
    until(440ms);
    door(stop);
    EXPECT_NEAR(position_at(1s), 10, exact);
    door(open);
    until(1440ms);
    lift.rest(msg::door_motor(front, left).wire().id);
    EXPECT_FALSE(leaf_.command());
    EXPECT_NEAR(position_at(2s), 20, exact);
    door(open);
    EXPECT_NEAR(position_at(2440ms), 30, exact);
}

TEST_F(DoorLeaf, IsClosedAtOneOrLessAndOpenedAtFortyNineOrMore) {
    door(open);
    EXPECT_TRUE(turns(closed_, false, 80ms));
    EXPECT_TRUE(turns(opened_, true, 2000ms));
    until(3s);
    door(close);
    EXPECT_TRUE(turns(opened_, false, 3080ms));
    EXPECT_TRUE(turns(closed_, true, 5000ms));
}

TEST_F(DoorLeaf, MovesAloneAndAddsToItsPartnersGap) {
    write(msg::door_motor(front, Side::right), open);
    until(1s);
    EXPECT_TRUE(read(closed_));
    EXPECT_FALSE(door_.closed());
    EXPECT_TRUE(lift.door(Hallway::back).closed());
    door(open);
    until(1440ms);
    EXPECT_NEAR(door_.gap(), 35 + 10, exact);
}

TEST_F(DoorLeaf, HaltsAtHalfAPersonsWidthRoundedDown) {
    close_from_open_at_3s(close);
    door_.obstruct(31);
    EXPECT_TRUE(turns(reversal_, true, 4440ms));
    EXPECT_EQ(position_at(9s), 15);
    EXPECT_EQ(door_.gap(), 30);
    EXPECT_TRUE(read(reversal_));

    door_.obstruct(std::nullopt);
    EXPECT_FALSE(read(reversal_));
    EXPECT_NEAR(position_at(9200ms), 10, exact);
}

TEST_F(DoorLeaf, HaltsAtTheWiderOfAPersonAndAnObstacle) {
    close_from_open_at_3s(close);
    door_.place_obstacle(20);
    door_.obstruct(40);
    EXPECT_EQ(position_at(6s), 20);
    door_.obstruct(std::nullopt);
    EXPECT_EQ(position_at(7s), 10);
    door_.obstruct(10);
    EXPECT_EQ(position_at(8s), 10);
    door_.place_obstacle(std::nullopt);
    EXPECT_EQ(position_at(9s), 5);
}

TEST_F(DoorLeaf, HaltsForAPersonOnNudgeToo) {
    close_from_open_at_3s(nudge);
    door_.obstruct(40);
    EXPECT_TRUE(turns(reversal_, true, 15040ms));
    EXPECT_EQ(position_at(30s), 20);
}

TEST_F(DoorLeaf, ReportsAReversalWhileItIsInsideThePersonsPoint) {
    door(open);
    until(240ms);
    door_.obstruct(40);
    EXPECT_TRUE(read(reversal_));
    EXPECT_NEAR(leaf_.position(), 5, exact);
    EXPECT_TRUE(turns(reversal_, false, 840ms));
}

TEST_F(DoorLeaf, HoldsABriefReversalForTwoHundredMilliseconds) {
    close_from_open_at_3s(close);
    door_.obstruct(30);
    until(4450ms);
    door(open);
    until(4500ms);
    EXPECT_FALSE(leaf_.in_contact());
    EXPECT_TRUE(turns(reversal_, false, 4640ms));
}

TEST(Panel, StartsDarkAndGoesDarkAtRest) {
    BareLift rig;
    const Panel& panel = rig.lift.panel();
    const Button hall{{Floor{7}, Hallway::back}, Direction::down};
    const Button car{hall.landing, Direction::stop};
    EXPECT_EQ(panel.indicator(), Floor{1});
    EXPECT_TRUE(panel.lanterns_dark());

    rig.write(msg::lamp(hall), true);
    EXPECT_TRUE(panel.lit(hall));
    EXPECT_FALSE(panel.lit(car));
    rig.write(msg::lamp(car), true);
    rig.write(msg::car_lantern(Direction::down), true);
    rig.write(msg::car_position_indicator(), Floor{7});
    EXPECT_TRUE(panel.lit(car) && panel.lantern(Direction::down));
    EXPECT_EQ(panel.indicator(), Floor{7});

    for (const FrameId id :
         {msg::lamp(hall).id, msg::lamp(car).id, msg::car_lantern(Direction::down).id,
          msg::car_position_indicator().id}) {
        rig.lift.rest(wire_id(id));
    }
    EXPECT_FALSE(panel.lit(hall) || panel.lit(car) || panel.indicator());
    EXPECT_TRUE(panel.lanterns_dark() && panel.at_rest(hall));
}

TEST(Panel, KeepsAButtonDownWhileAnyoneHoldsIt) {
    BareLift rig;
    const Button button{{Floor{3}, front}, Direction::up};
    rig.lift.panel().press(button);
    rig.lift.panel().press(button);
    rig.lift.panel().release(button);
    EXPECT_TRUE(rig.read(msg::call(button).wire()));
    rig.lift.panel().release(button);
    EXPECT_FALSE(rig.read(msg::call(button).wire()));
}

/// The sensors on a bus that takes no time.
struct SensedLift final : BareLift, Arbiter {
    explicit SensedLift(const Building& settings = test::course()) : BareLift{settings} {
        sensors.attach(*this);
    }

    void request_arbitration() override { bus.set(simulator.now()); }
    void drain() {
        while (const Frame* frame = sensors.offer()) {
            sent[name_of(frame->id)].emplace_back(
                std::chrono::round<std::chrono::microseconds>(simulator.now()), frame->data[0]);
            sensors.send_started();
            sensors.send_ended(SendResult::sent);
        }
    }

    using Sent = std::pair<Time, int>;

    SafetyChain safety{lift};
    MessageSet messages = lift_messages(building.layout, {});
    Sensors sensors{lift, safety, messages};
    sim::Alarm bus{simulator, sim::Phase::arbitration, [this] { drain(); }};
    std::map<std::string, std::vector<Sent>> sent;
};

using Sent = SensedLift::Sent;

TEST(Sensors, SendEachMessageAtItsPeriod) {
    const std::map<std::string, Duration> periods{
        {"EmergencyBrake", 50ms},   {"HoistwayLimit", 200ms},
        {"DoorReversal", 50ms},     {"Level", 10ms},
        {"AtFloor", 50ms},          {"DoorClosed", 100ms},
        {"CarLevelPosition", 50ms}, {"DoorOpened", 200ms},
        {"CarWeight", 200ms},       {"CarWeightAlarm", 200ms}};
    SensedLift rig;
    rig.until(399ms);
    EXPECT_EQ(rig.sent.size(), 4 + 2 * 2 + 3 * 4 + 10);
    for (const auto& [name, frames] : rig.sent) {
        const Duration period = periods.at(name.substr(0, name.find('_')));
        EXPECT_EQ(frames.size(), 400ms / period) << name;
        for (std::size_t i = 0; i < frames.size(); ++i) {
            EXPECT_EQ(frames[i].first, static_cast<int>(i) * period) << name;
        }
    }
}

TEST(Sensors, SendNothingForADoorOrLandingThatIsNotThere) {
    SensedLift rig{test::office()};
    rig.until(0s);
    EXPECT_EQ(rig.sent.size(), 4 + 2 * 2 + 3 * 2 + 20);
    for (const auto& [name, frames] : rig.sent) EXPECT_FALSE(matches("*Back*", name)) << name;
}

TEST(Sensors, SendADoorSwitchAsSoonAsItChanges) {
    SensedLift rig;
    rig.until(5ms);
    rig.door(open);
    rig.until(150ms);
    EXPECT_THAT(rig.sent["DoorClosed_Front_Left"],
                ElementsAre(Sent{0ms, 1}, Sent{85ms, 0}, Sent{100ms, 0}));
    rig.until(2100ms);
    EXPECT_EQ(rig.sent["DoorOpened_Front_Right"].back(), Sent(2005ms, 1));
    rig.until(2110ms);
    rig.door(close);
    rig.lift.door(front).obstruct(40);
    rig.until(3360ms);
    EXPECT_EQ(rig.sent["DoorReversal_Front_Left"].back(), Sent(3350ms, 1));
}

TEST(Sensors, SendALimitSwitchOnChangeButNotAtFloor) {
    SensedLift rig;
    rig.car.force_velocity(-3);
    rig.until(340ms);
    EXPECT_EQ(rig.sent["HoistwayLimit_Down"].back(), Sent(333333us, 1));
    EXPECT_EQ(rig.sent["AtFloor_1_Front"].size(), 7);
}

TEST(Sensors, KeepChangesTenMillisecondsApart) {
    SensedLift rig;
    rig.until(20ms);
    rig.place(-1.1);
    rig.until(23ms);
    rig.place(-0.9);
    rig.until(100ms);
    EXPECT_THAT(rig.sent["HoistwayLimit_Down"],
                ElementsAre(Sent{0ms, 0}, Sent{20ms, 1}, Sent{30ms, 0}));
}

TEST(Sensors, BrakeOnlyForATrueEmergencyBrakeFromTheBus) {
    SensedLift rig;
    rig.sensors.receive(msg::emergency_brake().frame(false));
    rig.sensors.receive({FrameId::standard(0x100), 1, {1}});
    rig.until(10ms);
    rig.sensors.receive(msg::emergency_brake().frame(true));
    rig.until(50ms);
    EXPECT_THAT(rig.sent["EmergencyBrake"], ElementsAre(Sent{0ms, 0}, Sent{50ms, 1}));
}

}  // namespace
}  // namespace liftbench::plant::doors_tests
