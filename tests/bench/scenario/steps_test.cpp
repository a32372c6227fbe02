// Each kind of step has a case in which the run must pass, and one in which it must fail.

#include <cmath>

#include <gmock/gmock.h>

#include <liftbench/can_db/support/quantity.hpp>

#include "bench/monitors/harness.hpp"
#include "bench/scenario/scenario_harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

Result steps(const std::string& list, const std::string& rest = "") {
    return run_scenario("steps: [" + list + "]\n" + rest);
}

/// The step of that number failed, within a microsecond of `when`.
void expect_failure(const Result& result, std::size_t step, Time when) {
    ASSERT_EQ(result.verdict, Verdict::fail);
    ASSERT_TRUE(result.failure) << result;
    EXPECT_EQ(result.failure->step, step) << result;
    EXPECT_NEAR(to_seconds(result.failure->time), to_seconds(when), 1e-6);
    EXPECT_EQ(result.duration, result.failure->time);
}

void expect_trip(const Result& result, const std::string& monitor) {
    ASSERT_EQ(result.verdict, Verdict::fail);
    EXPECT_EQ(result.violations.front().monitor, monitor) << result;
}

TEST(Expect, PassesAtOnceIfTheConditionHolds) {
    const Result result = steps("{expect: plant.floor == 1, within: 5s}");
    EXPECT_THAT(result, passes());
    EXPECT_EQ(result.duration, 100ms);  // by then every node has been heard
}

TEST(Expect, FailsAtItsDeadlineWhichCountsFromTheStepBefore) {
    expect_failure(steps("wait: 1s, {expect: plant.brake, within: 500ms}"), 2, 1500ms);
    expect_failure(steps("wait: 1s, expect: plant.brake"), 2, 1s);
}

TEST(Expect, TakesAChangeAtTheVeryDeadline) {
    const std::string load = "{load: 100lb, for: 1s}, ";
    EXPECT_THAT(steps(load + "{expect: plant.load_lb == 0, within: 1s}"), passes());
    expect_failure(steps(load + "{expect: plant.load_lb == 0, within: 999.99ms}"), 2, 999990us);
}

TEST(Expect, ForNeedsTheConditionThroughout) {
    const std::string load = "{load: 100lb, for: 1s}, ";
    EXPECT_THAT(steps(load + "{expect: plant.load_lb == 100, for: 999ms}"), passes());
    expect_failure(steps(load + "{expect: plant.load_lb == 100, for: 2s}"), 2, 1s);
    expect_failure(steps(load + "{expect: plant.load_lb == 0, for: 2s}"), 2, 0s);
    const Result both = steps(load + "{expect: plant.load_lb == 0, within: 5s, for: 2s}");
    EXPECT_THAT(both, passes());
    EXPECT_EQ(both.duration, 3s);
}

TEST(Expect, SeesTheCarPassAnExactPosition) {
    const Result result = steps("force: 0.04m/s, {expect: plant.position_m == 0.02, within: 5s}");
    EXPECT_THAT(result, passes());
    EXPECT_NEAR(to_seconds(result.duration), 0.5, 2e-5);
}

TEST(Expect, SeesTheFloorChangeHalfwayUp) {
    const Result result =
        steps("force: 1m/s, {expect: plant.floor == 2, within: 5s}", "faults: [power_off: drive]");
    EXPECT_NEAR(to_seconds(result.duration), 2.5, 1e-5) << result;
}

TEST(Expect, SeesAGapWithinAMillisecond) {
    const std::string opening =
        "{press: CarCall_1_Front, for: 200ms}, {expect: wire.DoorMotor_Front_* == OPEN, within: "
        "2s}";
    const Result result = steps(opening + ", {expect: plant.gap_front >= 50, within: 2s}");
    EXPECT_NEAR(to_seconds(result.duration - steps(opening).duration), 1.04, 0.0011);
}

TEST(Expect, ReadsTheBusAsReceiversHearIt) {
    const std::string list = "wait: 1s, {drop: CarWeight, burst: true}, load: 100lb, ";
    expect_failure(steps(list + "{expect: bus.CarWeight == 100, within: 1s}"), 4, 2s);
    EXPECT_THAT(steps(list + "{expect: bus.CarWeight.age > 900ms, within: 1s}"), passes());
}

TEST(Expect, TakesTheStartValueOfAMessageThatIsSentOnEventsOnly) {
    const test::TempDir folder;
    LiftRun spec = scenario_spec(
        "steps: [{expect: not bus.CarCall_3_Front, for: 2s}]",
        {.bench = folder.write("b.yaml", "nodes: {car: {periods: {CarCall_3_Front: events}}}")});
    const FrameId call = msg::call({front(3), Direction::stop}).id;

    tamper(spec, "car", {.sends = [call](Frame& frame, Time) { return frame.id != call; }});
    EXPECT_THAT(run(spec), passes());
}

TEST(Expect, NeedsAFrameOfAnEchoThatNodesMayLeaveOut) {
    const Result result =
        steps("press: CarCall_3_Front, wait: 1s, expect: not bus.CarLight_3_Front");
    ASSERT_TRUE(result.failure) << result;
    EXPECT_THAT(result.failure->seen, testing::Contains(testing::HasSubstr("optional echo")));
    EXPECT_THAT(steps("send: CarLight_3_Front false, {expect: not bus.CarLight_3_Front, for: 2s}"),
                passes());
}

TEST(Expect, AFailureSaysWhatWasSeenAndWhen) {
    const Result result = run_scenario(R"(steps:
  - press: CarCall_1_Front
  - expect: wire.DoorMotor_Front_Left == NUDGE
    within: 1s
)");
    expect_failure(result, 2, 1s);
    EXPECT_EQ(result.failure->where.line, 3);
    EXPECT_EQ(result.failure->expected, "expect wire.DoorMotor_Front_Left == NUDGE within 1 s");
    EXPECT_THAT(result.failure->seen,
                Contains(AllOf(HasSubstr("wire.DoorMotor_Front_Left is OPEN, last changed at 0."),
                               HasSubstr("from STOP"))));
    EXPECT_THAT(result.failure->frames, Contains(HasSubstr("DesiredFloor floor=1 hallway=FRONT")));
}

TEST(Expect, ATimeLimitThatCutsItShortFailsTheRun) {
    expect_failure(steps("{expect: plant.brake, within: 5s}", "duration: 1s"), 1, 1s);
    EXPECT_EQ(steps("expect: plant.level, wait: 5s", "duration: 1s").verdict, Verdict::invalid);
}

TEST(Always, FailsAtTheInstantThatItBreaks) {
    const std::string always = "always: [plant.position_m <= 0.02]";
    expect_failure(steps("force: 0.04m/s, wait: 1s", always), 0, 500025us);
    EXPECT_THAT(steps("force: 0.04m/s, wait: 499ms", always), passes());
}

TEST(Always, SeesWhatLastsAMicrosecond) {
    expect_failure(steps("wait: 1s, {load: 1lb, for: 1us}, wait: 1s", "always: plant.load_lb < 1"),
                   0, 1s);
}

TEST(Always, JudgesTheLastStimulusToo) {
    expect_failure(steps("wait: 1s, load: 1lb", "always: plant.load_lb < 1"), 0, 1s);
}

TEST(ExpectViolation, ExcusesTheTripAndTheStepsGoOn) {
    const Result result = steps(
        "send: EmergencyBrake true, {expect_violation: brake-commanded, within: 100ms}, "
        "{expect: plant.brake, for: 3s}",
        "passengers: [0s 3 FRONT 1 FRONT]");
    EXPECT_EQ(result.verdict, Verdict::pass) << result;
    EXPECT_GT(result.duration, 3s);
    EXPECT_TRUE(result.violations.at(0).expected);
    EXPECT_EQ(result.violations.at(1).monitor, "all-delivered");
}

TEST(ExpectViolation, FailsIfTheMonitorDoesNotTrip) {
    expect_failure(steps("{expect_violation: overspeed, within: 1s}"), 1, 1s);
}

TEST(ExpectViolation, ExcusesNoOtherMonitor) {
    expect_trip(steps("send: EmergencyBrake true, {expect_violation: overspeed, within: 5s}"),
                "brake-commanded");
}

TEST(ExpectViolation, ATripServesOneStep) {
    const std::string expect = "{expect_violation: overspeed, within: 1s}";
    EXPECT_EQ(steps("force: 6m/s, wait: 1s, " + expect).verdict, Verdict::pass);
    expect_failure(steps("force: 6m/s, " + expect + ", " + expect), 3, 1s);
}

TEST(Wait, LetsTheMonitorsWatch) {
    const std::string slip = "{press: CarCall_1_Front}, wait: 1s, force: 0.04m/s, ";
    EXPECT_THAT(steps(slip + "wait: 1s"), passes());
    expect_trip(steps(slip + "wait: 2s"), "levelling");
}

TEST(Press, HoldsTheButtonFor300Ms) {
    expect_failure(steps("press: CarCall_3_Front, {expect: wire.CarCall_3_Front, for: 1s}"), 2,
                   300ms);
    expect_failure(
        steps("{press: hallcall_3_*, for: 1s}, {expect: wire.HallCall_3_Front_*, for: 2s}"), 2, 1s);
}

TEST(Obstruct, HaltsEachLeafAtHalfItsWidth) {
    const std::string closing =
        "press: CarCall_1_Front, {expect: wire.DoorMotor_Front_Left == CLOSE, within: 20s}, ";
    const std::string reversal = "{expect: bus.DoorReversal_Front_Left, within: 3s}";
    const auto narrowest = [&](const std::string& obstruction, const std::string& gap) {
        return steps(closing + obstruction + reversal + ", expect: plant.gap_front == " + gap);
    };
    EXPECT_THAT(narrowest("obstruct: front, ", "30"), passes());
    EXPECT_THAT(narrowest("{obstruct: front, width: 60%}, obstruct: front, ", "60"), passes());
    EXPECT_EQ(narrowest("{obstruct: front, for: 100ms}, ", "30").failure.value().step, 4);
    EXPECT_EQ(narrowest("obstruct: back, ", "30").failure.value().step, 4);
}

TEST(Obstruct, WaitsAtAClosedDoorUntilThatOpens) {
    EXPECT_THAT(steps("obstruct: front, {expect: not bus.DoorReversal_Front_Left, for: 1s}, "
                      "press: CarCall_1_Front, {expect: bus.DoorReversal_Front_Left, within: 2s}"),
                passes());
}

TEST(Load, SetsTheWeightAndCanOverloadAMovingCar) {
    EXPECT_THAT(steps("load: 1500lb, {expect: bus.CarWeightAlarm, within: 1s}, load: 200lb, "
                      "expect: plant.load_lb == 200 and not plant.overloaded"),
                passes());
    expect_trip(steps("press: CarCall_3_Front, {expect: plant.speed_m_s > 0.1, within: 5s}, "
                      "load: 1500lb, wait: 1s"),
                "moving-overloaded");
}

TEST(Send, PutsAFrameOnTheBusInEachForm) {
    for (const std::string form : {"send: EmergencyBrake true", "send: 00000100#01",
                                   "{send: bus.EmergencyBrake, fields: {value: 1}}"})
        expect_trip(steps(form + ", wait: 1s"), "brake-commanded");
    EXPECT_THAT(steps("send: 100#01, send: EmergencyBrake false, wait: 1s"), passes());
    expect_trip(steps("send: DesiredFloor 1 NONE STOP, wait: 1s"), "bus-contract");
}

TEST(Send, RepeatsUntilItsTimeIsUpOrTheNextSendOfThatId) {
    const auto frames = [](const std::string& list) {
        return steps(list + ", wait: 1s").bus.frames - steps("wait: 1s").bus.frames;
    };
    EXPECT_EQ(frames("{send: 123#, every: 30ms}"), 34U);
    EXPECT_EQ(frames("{send: 123#, every: 30ms, for: 90ms}"), 3U);
    EXPECT_EQ(frames("{send: 123#, every: 30ms, for: 30ms}"), 1U);
    EXPECT_EQ(frames("{send: 123#, every: 30ms}, send: 123#01"), 2U);
    EXPECT_EQ(frames("{send: 123#, every: 30ms}, send: 124#01"), 35U);
    EXPECT_THAT(refusal_of("steps: [{send: 123#, for: 1s}, wait: 1s]"), HasSubstr("how often"));
    EXPECT_THAT(refusal_of("steps: [{send: 123#, every: 0.1ms}, wait: 1s]"), HasSubstr("1 ms"));
}

TEST(Send, PlaysAControllerUnlessItsNodeHasOthers) {
    const std::string scenario =
        "{faults: [power_off: Dispatcher], steps: [{send: DesiredFloor 2 NONE STOP, every: 50ms}, "
        "{expect: plant.floor == 2, within: 10s}]}";
    EXPECT_EQ(run_scenario(scenario).verdict, Verdict::pass);

    const test::TempDir folder;
    Options options;
    options.bench =
        folder.write("b.yaml", "nodes: {both: {controllers: [Dispatcher, DriveControl]}}").string();
    const Result result = run_scenario(scenario, options);
    EXPECT_EQ(result.verdict, Verdict::skipped);
    EXPECT_THAT(result.reason, HasSubstr("\"both\""));
}

TEST(Start, LeavesTheIndicatorDarkUntilItIsWrittenEvenWithFloorOne) {
    EXPECT_THAT(run_scenario("{start: {floor: 1}, passengers: [0s 0 FRONT 1 FRONT], duration: 9s}"),
                passes());
}

TEST(ScenarioText, WithACommaOutsideBracketsIsRefusedAndDoesNotHang) {
    for (const char* text : {",", ",,,\nsteps: []", "{steps: [wait: 1s]},", "---\n,"})
        EXPECT_THAT(refusal_of(text), HasSubstr("a comma outside brackets")) << text;
}

TEST(LastStep, HasTimeToTakeEffect) {
    expect_trip(steps("wait: 1s, send: EmergencyBrake true"), "brake-commanded");
    EXPECT_EQ(steps("load: 1lb, wait: 500ms").duration, 500ms);
}

TEST(Force, EndsWhenItsTimeIsUp) {
    expect_failure(
        steps("{force: -4mm/s, for: 1s}, {expect: plant.velocity_m_s == -0.004, for: 2s}"), 2,
        1001ms - 999us);
}

TEST(Slip, SinksTheCarAtOnce) {
    EXPECT_THAT(steps("slip: 30mm, expect: plant.position_m == -0.03, "
                      "{expect: plant.level, within: 2s}"),
                passes());
    expect_failure(steps("slip: 30mm, expect: plant.level"), 2, 0s);
}

TEST(FaultStep, BeginsNowAndLetsNoTimePass) {
    const std::string list = "wait: 1s, {power_off: car, for: 1s}, press: CarCall_3_Front, ";
    expect_failure(steps(list + "{expect: wire.CarLight_3_Front, within: 500ms}"), 4, 1500ms);
}

TEST(Scenario, StartPlacesTheCar) {
    EXPECT_THAT(steps("expect: plant.position_m == 12.5, {expect: bus.CarLevelPosition == 12500, "
                      "within: 100ms}, wait: 1s",
                      "start: {position: 12.5m}"),
                passes());
    EXPECT_THAT(steps("press: CarCall_7_Back, {expect: plant.gap_back > 10, within: 2s}",
                      "start: {floor: 7}"),
                passes());
}

TEST(Scenario, MonitorsCanWarnOrBeOff) {
    const std::string list = "send: DesiredFloor 1 NONE STOP, wait: 1s";
    const Result warned = steps(list, "monitors: {bus-contract: warn}");
    EXPECT_EQ(warned.verdict, Verdict::pass);
    EXPECT_EQ(warned.violations.at(0).severity, Severity::warning);
    EXPECT_THAT(steps(list, "monitors: {Bus_Contract: off}"), passes());
}

TEST(Scenario, EndsWhenBothPassengersAndStepsAreDone) {
    const std::string rider = "passengers: [0s 0 FRONT 1 FRONT]";
    const Result alone = run_scenario(rider);
    EXPECT_EQ(lift_part(alone).passengers.delivered, 1);
    EXPECT_EQ(steps("wait: 1s", rider).duration, alone.duration);
    EXPECT_EQ(steps("{expect: plant.delivered == 1, within: 9s}, wait: 1s", rider).duration,
              alone.duration + 1s);
    EXPECT_EQ(run_scenario("duration: 1s\nalways: plant.level").duration, 1s);
}

}  // namespace
}  // namespace liftbench::bench
