#include <algorithm>
#include <cstdint>

#include <rapidcheck.h>

#include <liftbench/bench/nodes/node_clock.hpp>

#include "fault_bench.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

struct NodeFaults : testing::Test, FaultBench {
    /// The dispatcher's first status from then on.
    NodeStatus status(Time from) const {
        return decode<NodeStatus>(seen(msg::node_status(2).id, from).at(0).frame);
    }
};

TEST_F(NodeFaults, PowerOffSilencesANodeUntilItStartsAgain) {
    inject("{power_off: Dispatcher, from: 1s, for: 1s}");
    run_until(4s);
    EXPECT_GT(sent_by("dispatcher", 0s, 1s), 0U);
    EXPECT_EQ(sent_by("dispatcher", 1s, 2s), 0U);
    EXPECT_EQ(status(2s).state, NodeState::starting);
    EXPECT_EQ(status(2s).reset_cause, ResetCause::power);
    EXPECT_THAT(errors(), IsEmpty());
}

TEST_F(NodeFaults, PowerOffCutsShortTheFrameOnTheWire) {
    FaultBench undisturbed;
    undisturbed.run_until(1100ms);
    const Time cut = undisturbed.seen(msg::desired_floor().id, 1s).at(0).time - 100us;
    run_until(cut);
    inject("power_off: dispatcher");
    run_until(2s);
    EXPECT_EQ(sent_by("dispatcher", cut, 2s), 0U);
    ASSERT_EQ(bus_errors.size(), 1U);
    EXPECT_EQ(bus_errors[0].second.cause, BusError::Cause::cut_short);
}

TEST_F(NodeFaults, AResetLosesTheFramesThatADelayHeld) {
    inject("{delay: DesiredFloor, by: 500ms}");
    inject("{reset: dispatcher, from: 2s}");
    run_until(4s);
    EXPECT_THAT(seen(msg::desired_floor().id, 2s, 2500ms), IsEmpty());
    EXPECT_EQ(seen(msg::desired_floor().id, 3500ms, 4s).size(), 10U);
}

TEST_F(NodeFaults, TheWiresShowRestUntilTheNodeWritesThemAgain) {
    const FrameId motor = msg::door_motor(Hallway::front, Side::left).wire().id;
    press(up_button(front(1)));
    inject("{power_off: DoorControl_Front_Left, from: 1s, for: 1s}");
    run_until(1100ms);
    const double gap = lift_of(rig()).door(Hallway::front).gap();
    run_until(2s - 1ns);
    EXPECT_GT(gap, 0);
    EXPECT_EQ(lift_of(rig()).door(Hallway::front).gap(), gap);
    run_until(3s);
    const std::vector<Stamped> values = seen(motor, 1s);
    ASSERT_GE(values.size(), 2U);
    EXPECT_EQ(values[0].time, 1s);
    EXPECT_TRUE(is_rest(values[0].frame));
    EXPECT_GE(values[1].time, 2s);
    EXPECT_FALSE(is_rest(values[1].frame));
}

TEST_F(NodeFaults, AResetIsAPulseWithTheCausePin) {
    run_until(1s);
    inject("reset: dispatcher");
    EXPECT_THAT(changes, ElementsAre(Pair(1s, true), Pair(1s, false)));
    run_until(2s);
    EXPECT_EQ(status(1s).state, NodeState::starting);
    EXPECT_EQ(status(1s).reset_cause, ResetCause::pin);
    EXPECT_THAT(errors(), IsEmpty());
}

TEST_F(NodeFaults, ANodeStartsOnlyWhenTheLastOfItsOutagesEnds) {
    inject("{power_off: dispatcher, from: 500ms, for: 1s}");
    inject("{reset: dispatcher, from: 700ms}");
    inject("{reset: dispatcher, from: 1s, for: 1s}");
    run_until(3s);
    EXPECT_EQ(sent_by("dispatcher", 500ms, 2s), 0U);
    EXPECT_EQ(status(2s).reset_cause, ResetCause::power);
    EXPECT_EQ(rig().node("dispatcher").health().starts, 2U);
}

TEST_F(NodeFaults, RandomFailuresReachTheirAvailabilityAndEndWithTheirWindow) {
    inject("{drop: CarWeight, availability: 80%, mttr: 1ms, from: 1s, for: 10s}");
    run_until(12s);
    Duration down{0};
    for (const auto& [time, active] : changes) down += active ? -time : time;
    EXPECT_NEAR(sim::seconds(down) / 10, 0.2, 0.015);
    EXPECT_NEAR(static_cast<double>(changes.size()) / 2, 2000, 150);
    EXPECT_GT(changes.front().first, 1s);
    EXPECT_LE(changes.back().first, 11s);
}

TEST_F(NodeFaults, ANodeThatFailsAtRandomIsSilentInEachFailure) {
    inject("{power_off: hall, availability: 50%, mttr: 300ms, for: 5s}");
    inject("{power_off: car, availability: 100%, mttr: 1s}");
    run_until(5s);
    ASSERT_GE(changes.size(), 6U);
    for (std::size_t i = 0; i < changes.size(); i += 2)
        EXPECT_EQ(sent_by("hall", changes[i].first, changes.at(i + 1).first), 0U);
    EXPECT_GT(sent_by("hall", changes[1].first, 5s), 0U);
    EXPECT_EQ(rig().node("car").health().starts, 1U);
}

TEST_F(NodeFaults, ClockDriftChangesANodesPeriodsAndIsNotBlamedOnIt) {
    inject("{clock_drift: drive, by: -50%, from: 1s, for: 4s}");
    inject("{clock_drift: drive, by: 250000ppm, from: 3s, for: 4s}");
    run_until(9s);
    const auto frames = [&](Time from) {
        return static_cast<double>(seen(msg::drive_speed().id, from, from + 2s).size());
    };
    EXPECT_NEAR(frames(1s), 50, 1);
    EXPECT_NEAR(frames(3s), 75, 1);
    EXPECT_NEAR(frames(5s), 125, 1);
    EXPECT_NEAR(frames(7s), 100, 1);
    EXPECT_THAT(errors(), IsEmpty());
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(NodeFaults, LatenessAddsUpAndEndsWithItsFault) {
    inject("{late: dispatcher, by: 7ms, from: 1s, for: 2s}");
    inject("{late: dispatcher, by: 9ms, from: 2s, for: 1s}");
    run_until(4s);
    // The frame waits for the plant's, unless it is late.
    const auto sent_within = [&](Time from, Duration width) {
        return seen(msg::desired_floor().id, from, from + width).size();
    };
    EXPECT_EQ(sent_within(1507ms, 5ms), 1U);
    EXPECT_EQ(sent_within(2500ms, 16ms), 0U);
    EXPECT_EQ(sent_within(2516ms, 1ms), 1U);
    EXPECT_EQ(sent_within(3500ms, 16ms), 1U);
    EXPECT_THAT(errors(), IsEmpty());
}

TEST_F(NodeFaults, ClockDriftExcusesNoGapByTheNodesOwnClock) {
    tamper(spec, "dispatcher", {.sends = [](Frame& frame, Time now) {
               return frame.id != msg::desired_floor().id || now < 1s || now > 1110ms;
           }});
    inject("{clock_drift: dispatcher, by: -20%}");
    run_until(2s);
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("bus-contract: DesiredFloor")));
}

TEST(NodeClockProperty, NeverJumpsAndWakesAtTheFirstInstantOfADeadline) {
    EXPECT_TRUE(rc::check([](const std::vector<std::uint32_t>& draws) {
        NodeClock clock;
        Time now{0};
        for (const std::uint32_t draw : draws) {
            const Time before = clock.read(now);
            clock.set_drift(static_cast<std::int32_t>(draw % 1'000'001) - 500'000, now);
            RC_ASSERT(clock.read(now).count() == before.count());
            const Time deadline = before + 1ns + draw * 9973ns;
            now = clock.when_it_reads(deadline);
            RC_ASSERT(clock.read(now).count() >= deadline.count());
            RC_ASSERT(clock.read(now - 1ns).count() < deadline.count());
        }
        RC_ASSERT(clock.when_it_reads(never).count() == never.count());
    }));
}

}  // namespace
}  // namespace liftbench::bench
