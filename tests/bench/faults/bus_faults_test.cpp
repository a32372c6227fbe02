#include <algorithm>

#include "fault_bench.hpp"

namespace liftbench::bench {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

/// Level is sent every 10 ms.
struct BusFaults : testing::Test, FaultBench {
    std::size_t levels(Time from, Time until) const { return seen(level, from, until).size(); }

    const FrameId level = msg::level(Direction::up).id;
};

TEST_F(BusFaults, DropLosesEverySecondFrameOfItsIdsWhileItLasts) {
    inject("{drop: Level_Up, from: 1s, for: 1s}");
    run_until(3s);
    EXPECT_EQ(levels(0s, 1s), 100U);
    EXPECT_EQ(levels(1s, 2s), 50U);
    EXPECT_EQ(levels(2s, 3s), 100U);
    EXPECT_EQ(dropped.size(), 50U);
    EXPECT_LT(dropped.at(0).time, 1010ms);
    EXPECT_THAT(changes, ElementsAre(Pair(1s, true), Pair(2s, false)));
}

TEST_F(BusFaults, DropsShareOneMemoryWithEachOtherAndWithTheOption) {
    spec.drop_percent = 50;
    inject("drop: Level_*");
    inject("drop: '*'");
    run_until(1s);
    EXPECT_EQ(levels(0s, 10ms), 1U);
    EXPECT_EQ(levels(0s, 1s), 50U);
}

TEST_F(BusFaults, ABurstLosesAllAndEndsWithoutEndingAnotherDrop) {
    inject("{drop: Level_Up, burst: true, for: 1s}");
    inject("{drop: Level_Up, for: 2s}");
    run_until(2s);
    EXPECT_EQ(levels(0s, 1s), 0U);
    EXPECT_EQ(levels(1s, 1010ms), 1U);
    EXPECT_EQ(levels(1s, 2s), 50U);
}

TEST_F(BusFaults, ADropDrawsTheSameWhateverOtherFaultsThereAre) {
    FaultBench crowded;
    crowded.inject("{drop: CarWeight, percent: 50}");
    for (FaultBench* bench : {static_cast<FaultBench*>(this), &crowded}) {
        bench->inject("{drop: Level_Up, percent: 30, burst: true}");
        bench->run_until(3s);
    }
    EXPECT_NEAR(static_cast<double>(levels(0s, 3s)), 210, 25);
    EXPECT_TRUE(
        std::ranges::equal(seen(level), crowded.seen(level), {}, &Stamped::time, &Stamped::time));
}

TEST_F(BusFaults, DelayLeavesAGapAndLosesNoFrame) {
    inject("{delay: Level_Up, by: 300ms, from: 1s, for: 1s}");
    run_until(3s);
    EXPECT_EQ(levels(1s, 1300ms), 0U);
    EXPECT_EQ(levels(1300ms, 2s), 70U);
    EXPECT_EQ(levels(0s, 2500ms), 250U);
    EXPECT_THAT(errors(), IsEmpty());
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(BusFaults, TheBacklogOfADelayIsNotBlamedOnTheFramesThatItHoldsUp) {
    inject("{delay: [Level, AtFloor, DoorReversal], by: 2s, from: 1s, for: 2s}");
    run_until(7s);
    EXPECT_EQ(seen(msg::desired_floor().id, 5s, 5150ms).size(), 0U);
    EXPECT_THAT(errors(), IsEmpty());
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(BusFaults, ADelayHidesNoGapOfTheSendersOwn) {
    tamper(spec, "dispatcher", {.sends = [](Frame& frame, Time now) {
               return frame.id != msg::desired_floor().id || now < 2s || now > 2110ms;
           }});
    inject("{delay: DesiredFloor, by: 100ms}");
    run_until(3s);
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("bus-contract: DesiredFloor")));
}

TEST_F(BusFaults, GapsAreJudgedOnTheBusAgainAfterADelay) {
    inject("{delay: '*', by: 20ms, for: 1s}");
    run_until(2s);
    for (int i = 0; i < 500; ++i)
        rig().node("hall").endpoint(0).queue({FrameId::standard(0), 8}, Trigger::event);
    run_until(2500ms);
    EXPECT_THAT(errors(), Contains(HasSubstr("bus-contract: Level_Up")));
}

TEST_F(BusFaults, BusErrorsSilenceANodeThroughBusOffUntilTheyEnd) {
    inject("{bus_errors: dispatcher, from: 1s, for: 1s}");
    run_until(3s);
    EXPECT_EQ(sent_by("dispatcher", 1s, 2s), 0U);
    EXPECT_GE(sent_by("dispatcher", 2100ms, 3s), 18U);
    EXPECT_EQ(levels(1s, 2s), 100U);
    EXPECT_GT(rig().bus(0).totals().bus_offs, 10U);
    EXPECT_EQ(rig().bus(0).totals().errors / 32, rig().bus(0).totals().bus_offs);
    EXPECT_THAT(errors(), IsEmpty());
    EXPECT_THAT(warnings(), testing::Each(HasSubstr("bus-contract")));
}

TEST_F(BusFaults, AFewBusErrorsOnlyCostRetransmissions) {
    inject("{bus_errors: hall, percent: 5, from: 1s}");
    run_until(6s);
    EXPECT_EQ(sent_by("hall", 2s, 6s), 4 * (17 * 10 + 2U));
    EXPECT_NEAR(static_cast<double>(rig().bus(0).totals().errors), 45, 20);
    EXPECT_EQ(rig().bus(0).totals().bus_offs, 0U);
}

TEST_F(BusFaults, ADestroyedFrameDoesNotLetTwoInARowBeDropped) {
    inject("{bus_errors: drive, percent: 10}");
    inject("{drop: DriveSpeed}");
    run_until(3s);
    EXPECT_EQ(seen(msg::drive_speed().id, 1s, 3s).size(), 50U);
}

TEST_F(BusFaults, ABusOffThatNoFaultCausedIsIllHealth) {
    struct Jammer final : BusRule {
        Fate fate(EndpointIndex sender, const BusFrame& /*frame*/) override {
            return sender == 1 && ++failures <= 32 ? Fate::destroyed : Fate::delivered;
        }
        int failures = 0;
    } jammer;
    rig().bus(0).add_rule(jammer);
    run_until(500ms);
    EXPECT_THAT(errors(), Contains("node-health: node \"drive\" went bus-off"));
}

TEST_F(BusFaults, BabbleTakesTheWholeBusWhileItLasts) {
    inject("{babble: hall, from: 1s, for: 1s}");
    run_until(3s);
    EXPECT_EQ(levels(1001ms, 2s), 0U);
    EXPECT_NEAR(static_cast<double>(seen(FrameId::standard(0), 1s, 2s).size()), 250'000.0 / 127, 2);
    EXPECT_THAT(seen(FrameId::standard(0), 2002ms), IsEmpty());
    EXPECT_EQ(levels(2500ms, 3s), 50U);
    EXPECT_THAT(errors(), IsEmpty());
}

TEST_F(BusFaults, BabbleKeepsItsRateAndStopsWithItsNodesPower) {
    inject("{babble: hall, id: 0x123, every: 20ms}");
    inject("{babble: car, percent: 10}");
    inject("{power_off: hall, from: 500ms}");
    run_until(1s);
    EXPECT_THAT(seen(FrameId::standard(0x123), 500ms), IsEmpty());
    EXPECT_GE(seen(FrameId::standard(0x123)).size(), 20U);
    EXPECT_NEAR(static_cast<double>(seen(FrameId::standard(0)).size()), 25'000.0 / 127, 1);
}

}  // namespace
}  // namespace liftbench::bench
