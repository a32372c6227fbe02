#include <liftbench/bench/lift/lift_signals.hpp>

#include "harness.hpp"

namespace liftbench::bench {
namespace {

using enum DoorCommand;

struct HoistwayLimit : Scripted {
    HoistwayLimit() { call(0s, car_button(front(1))); }
};

TEST_F(HoistwayLimit, TripsWhenTheCarRunsAMetreBelowTheBottomFloor) {
    drive(1s, Speed::slow, Direction::down);
    EXPECT_THAT(run(8s), trips("hoistway-limit", 5125ms, "lower"));
}

TEST_F(HoistwayLimit, TripsWhenTheCarRunsAMetreAboveTheTopFloor) {
    displace(0s, 35);
    drive(1s, Speed::slow);
    EXPECT_THAT(run(8s), trips("hoistway-limit", 5125ms, "upper"));
}

TEST_F(HoistwayLimit, ToleratesAStopJustShortOfTheLowerSwitch) {
    crawl(1s, -0.99);
    EXPECT_THAT(run(6s), passes());
}

TEST_F(HoistwayLimit, ToleratesAStopJustShortOfTheUpperSwitch) {
    displace(0s, 35);
    call(0s, car_button(front(8)));
    crawl(1s, 0.99);
    EXPECT_THAT(run(6s), passes());
}

using BrakeCommanded = Scripted;

TEST_F(BrakeCommanded, TripsWhenANodeSendsTrue) {
    send(1010ms, "hall", msg::emergency_brake().frame(true));
    EXPECT_THAT(run(3s), trips("brake-commanded", 1010ms));
}

TEST_F(BrakeCommanded, ToleratesFalseAndLookalikeIds) {
    send(1s, "hall", msg::emergency_brake().frame(false));
    send(1s, "hall", {FrameId::standard(0x100), 1, {1}});
    send(1s, "hall", {msg::emergency_brake().id.as_remote(), 1});
    EXPECT_THAT(run(2s), passes());
}

using Overspeed = Scripted;

TEST_F(Overspeed, TripsWhenTheCarIsForcedTo115PercentOfFast) {
    force(1s, 5.75);
    EXPECT_THAT(run(5s), trips("overspeed", 1s));
}

TEST_F(Overspeed, TripsWhenTheCarFallsThatFastInASlowerBuilding) {
    Script classic{"classic"};
    classic.displace(0s, 20);
    classic.force(1s, -1.15);
    EXPECT_THAT(classic.run(3s), trips("overspeed", 1s));
}

TEST_F(Overspeed, ToleratesASpeedJustBelowThat) {
    force(1s, 5.745);
    EXPECT_THAT(run(3s), passes());
}

using DoorOpenOffLanding = Scripted;

TEST_F(DoorOpenOffLanding, TripsWhenADoorOpensOver200MillimetresAway) {
    displace(0s, 0.201);
    door(1s, DoorCommand::open);
    EXPECT_THAT(run(3s), trips("door-open-off-landing", 1080ms));
}

TEST_F(DoorOpenOffLanding, TripsWhenOneLeafOpensWhereOnlyTheOtherHallwayHasALanding) {
    displace(0s, 5);
    leaf(1s, Side::right, DoorCommand::open);
    EXPECT_THAT(run(3s), trips("door-open-off-landing", 1080ms, "FRONT"));
}

struct DoorOpenOffLandingInClassic : testing::Test, Script {
    DoorOpenOffLandingInClassic() : Script{"classic"} {
        open(0s);
        drive(1s, Speed::level);
    }
};

TEST_F(DoorOpenOffLandingInClassic, TripsWhenTheCarCreepsAwayFromAnOpenDoor) {
    EXPECT_THAT(run(7s), trips("door-open-off-landing", 5025ms));
}

TEST_F(DoorOpenOffLandingInClassic, ToleratesACreepThatEndsJustInsideTheZone) {
    drive(4950ms, Speed::stop);
    EXPECT_THAT(run(7s), passes());
}

struct MovingDoorOpen : Scripted {
    MovingDoorOpen() { open(0s); }
};

TEST_F(MovingDoorOpen, TripsWhenSlowIsCommanded) {
    drive(1s, Speed::slow);
    EXPECT_THAT(run(3s), trips("moving-door-open", 1s, "SLOW"));
}

TEST_F(MovingDoorOpen, TripsWhenFastIsCommanded) {
    drive(1s, Speed::fast);
    EXPECT_THAT(run(3s), trips("moving-door-open", 1s, "FAST"));
}

TEST_F(MovingDoorOpen, TripsWhenTheCarMovesFasterThanLevel) {
    force(1s, 0.053);
    EXPECT_THAT(run(3s), trips("moving-door-open", 1s));
}

TEST_F(MovingDoorOpen, TripsWhenTheCarStartsJustBeforeTheDoorHasShut) {
    door(3s, close);
    drive(4990ms, Speed::slow);
    EXPECT_THAT(run(6s), trips("moving-door-open", 4990ms));
}

TEST_F(MovingDoorOpen, TripsWhenADoorOpensWhileTheCarStillSlowsDown) {
    door(3s, close);
    drive(6s, Speed::slow);
    drive(6300ms, Speed::stop);
    open(6400ms, back(1));
    EXPECT_THAT(run(8s), trips("moving-door-open", 6480ms, "BACK"));
}

TEST_F(MovingDoorOpen, ToleratesAStartJustAfterTheDoorHasShut) {
    door(3s, close);
    drive(5010ms, Speed::slow);
    EXPECT_THAT(run(6s), passes());
}

TEST_F(MovingDoorOpen, ToleratesLevellingAndASpeedWithNoDirection) {
    drive(1s, Speed::level);
    drive(1200ms, Speed::fast, Direction::stop);
    force(2s, -0.051);
    force(2200ms, std::nullopt);
    EXPECT_THAT(run(4s), passes());
}

using MovingOverloaded = Scripted;

TEST_F(MovingOverloaded, TripsWhenSlowIsCommanded) {
    load(0s, 1401);
    drive(1s, Speed::slow);
    EXPECT_THAT(run(3s), trips("moving-overloaded", 1s));
}

TEST_F(MovingOverloaded, TripsWhenTheCarMovesFasterThanLevel) {
    load(0s, 1401);
    force(1s, 0.053);
    EXPECT_THAT(run(3s), trips("moving-overloaded", 1s));
}

TEST_F(MovingOverloaded, TripsWhenTheLoadComesOnTheWay) {
    drive(0s, Speed::slow);
    load(1s, 1401);
    EXPECT_THAT(run(3s), trips("moving-overloaded", 1s));
}

TEST_F(MovingOverloaded, ToleratesAFullLoad) {
    load(0s, 1400);
    drive(1s, Speed::slow);
    EXPECT_THAT(run(3s), passes());
}

TEST_F(MovingOverloaded, ToleratesLevelling) {
    load(0s, 1500);
    drive(1s, Speed::level);
    EXPECT_THAT(run(2s), passes());
}

/// The leaves close on someone at 4.44 s.
struct ReversalIgnored : Scripted {
    ReversalIgnored() {
        open(0s);
        obstruct(2500ms, 30);
        door(3s, close);
    }
};

TEST_F(ReversalIgnored, TripsWhenTheDoorReopensTooLate) {
    door(4650ms, DoorCommand::open);
    EXPECT_THAT(run(6s), trips("reversal-ignored", 4640ms));
}

TEST_F(ReversalIgnored, TripsWhenTheDoorOnlyStops) {
    door(4450ms, stop);
    EXPECT_THAT(run(6s), trips("reversal-ignored", 4640ms));
}

TEST_F(ReversalIgnored, TripsWhenTheLeafThatTouchedNobodyStaysPut) {
    leaf(3500ms, Side::right, stop);
    leaf(4450ms, Side::left, DoorCommand::open);
    EXPECT_THAT(run(6s), trips("reversal-ignored", 4640ms, "RIGHT"));
}

TEST_F(ReversalIgnored, TripsWhenThePersonHasGoneMeanwhile) {
    obstruct(4450ms, std::nullopt);
    EXPECT_THAT(run(6s), trips("reversal-ignored", 4640ms));
}

TEST_F(ReversalIgnored, TripsWhenTheDoorClosesAgainWithoutLettingGo) {
    door(4500ms, DoorCommand::open);
    door(4510ms, close);
    EXPECT_THAT(run(6s), trips("reversal-ignored", 4710ms));
}

TEST_F(ReversalIgnored, TripsWhenARestartedNodeLetsItsNewDeadlinePass) {
    reset(4500ms, "door-front");
    door(5s, stop);
    EXPECT_THAT(run(6s), trips("reversal-ignored", 5200ms));
}

TEST_F(ReversalIgnored, ToleratesOpeningJustInTime) {
    door(4630ms, DoorCommand::open);
    EXPECT_THAT(run(6s), passes());
}

TEST_F(ReversalIgnored, ToleratesNudgingJustInTime) {
    door(4630ms, nudge);
    EXPECT_THAT(run(6s), passes());
}

TEST_F(ReversalIgnored, ToleratesMotorsAtRestAndThenATimelyAnswer) {
    reset(4500ms, "door-front");
    door(5s, stop);
    door(5190ms, DoorCommand::open);
    EXPECT_THAT(run(6s), passes());
}

/// The car reaches Slow at 250 ms.
struct DriveSequence : Scripted {
    DriveSequence() {
        call(0s, car_button(front(1)));
        drive(0s, Speed::slow);
    }
};

TEST_F(DriveSequence, TripsWhenStopIsCommandedAboveSlow) {
    drive(1s, Speed::fast);
    drive(1003ms, Speed::stop);
    EXPECT_THAT(run(3s), trips("drive-sequence", 1003ms, "STOP"));
}

TEST_F(DriveSequence, TripsWhenLevelIsCommandedAboveSlow) {
    drive(1s, Speed::fast);
    drive(1003ms, Speed::level);
    EXPECT_THAT(run(3s), trips("drive-sequence", 1003ms, "LEVEL"));
}

TEST_F(DriveSequence, TripsWhenTheDirectionBecomesStopAboveSlow) {
    drive(1s, Speed::fast);
    drive(2s, Speed::fast, Direction::stop);
    EXPECT_THAT(run(4s), trips("drive-sequence", 2s));
}

TEST_F(DriveSequence, ToleratesStopAndLevelWithinTheToleranceOfSlow) {
    drive(1s, Speed::fast);
    drive(1001ms, Speed::level);
    drive(1001ms, Speed::stop);
    EXPECT_THAT(run(3s), passes());
}

TEST_F(DriveSequence, TripsWhenFastIsCommandedBelowSlow) {
    drive(247ms, Speed::fast);
    EXPECT_THAT(run(2s), trips("drive-sequence", 247ms, "FAST"));
}

TEST_F(DriveSequence, ToleratesFastWithinTheToleranceOfSlow) {
    drive(249ms, Speed::fast);
    EXPECT_THAT(run(2s), passes());
}

TEST_F(DriveSequence, TripsWhenTheDirectionIsAgainstTheMotion) {
    drive(1s, Speed::stop);
    drive(1247ms, Speed::level, Direction::down);
    EXPECT_THAT(run(3s), trips("drive-sequence", 1247ms, "against"));
}

TEST_F(DriveSequence, ToleratesTurningWithinTheToleranceOfStandstill) {
    drive(1s, Speed::stop);
    drive(1249ms, Speed::slow, Direction::down);
    EXPECT_THAT(run(2s), passes());
}

TEST_F(DriveSequence, ToleratesRestAtSpeed) {
    drive(1s, Speed::fast);
    power_off(3s, "drive");
    EXPECT_THAT(run(6s), passes());
}

TEST_F(DriveSequence, TripsWhenARestartedDriveCommandsStopAtSpeed) {
    drive(1s, Speed::fast);
    reset(3s, "drive");
    drive(3100ms, Speed::stop, Direction::stop);
    EXPECT_THAT(run(6s), trips("drive-sequence", 3100ms));
}

struct SafetyTrip : Scripted, Observer {
    void frame(Time time, const BusFrame& frame, bool /*delivered*/) override {
        if (frame.id == msg::emergency_brake().id)
            brake_frames[time] = decode<bool>(frame.classic());
    }
    void progress(const Progress& now) override {
        positions[now.time] = now.plant.signal(index_of(LiftSignal::position));
    }

    std::map<Time, bool> brake_frames;
    std::map<Time, double> positions;
};

TEST_F(SafetyTrip, LatchesTheBrakeStopsTheCarAndShowsOnTheBus) {
    drive(0s, Speed::slow);
    drive(250ms, Speed::fast);
    drive(3s, Speed::stop);
    drive(3100ms, Speed::fast);
    drive(4100ms, Speed::slow);
    const Result result = run(20s, this);

    EXPECT_THAT(result, trips("drive-sequence", 3s));
    EXPECT_LT(result.duration, 5s);
    // 4.5 m to reach 3 m/s, and 1.5 m to lose them at 3 m/s².
    EXPECT_NEAR(positions.at(4s), 6, 1e-6);
    EXPECT_NEAR(positions.rbegin()->second, 6, 1e-6);
    ASSERT_GT(brake_frames.rbegin()->first, 4200ms);
    // The frame that is due at the instant of the command was read before it.
    for (const auto& [time, braked] : brake_frames)
        EXPECT_EQ(braked, time > 3050ms) << time.count();
}

}  // namespace
}  // namespace liftbench::bench
