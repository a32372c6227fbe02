// A scenario's timed actions, the steps `passenger` and `end`, and the key `drop`.

#include <gmock/gmock.h>

#include "bench/monitors/harness.hpp"
#include "bench/scenario/scenario_harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::HasSubstr;

TEST(Actions, HappenAtTheirTimesBesideTheStepsAndTheRunLastsUntilTheLast) {
    const Result result = run_scenario(
        "actions: [{time: 5s}, {time: 1250ms, load: 100lb}]\n"
        "steps: [{expect: plant.load_lb == 0, for: 1250ms},\n"
        "  {expect: plant.load_lb == 100, within: 1ns}]");
    EXPECT_THAT(result, passes());
    EXPECT_EQ(result.duration, 5s);
}

TEST(Actions, NeedATimeAndMustTakeNone) {
    EXPECT_THAT(refusal_of("actions:\n- load: 1lb"), HasSubstr("2: an action needs a time"));
    EXPECT_THAT(refusal_of("actions:\n- {time: 1s, wait: 1s}"),
                HasSubstr("2: an action is a stimulus"));
    EXPECT_THAT(refusal_of("steps:\n- {time: 1s, wait: 1s}"), HasSubstr("2: unknown key \"time\""));
}

TEST(PassengerStep, AddsSomeoneWhoIsDeliveredAfterTheOthersHaveGone) {
    const Result result = run_scenario(
        "passengers: [0s 1 FRONT 3 FRONT]\n"
        "steps: [{expect: plant.delivered == 1, within: 60s}, passenger: 3 front 2 back]");
    EXPECT_THAT(result, passes());
    EXPECT_EQ(lift_part(result).passengers.total, 2U);
    EXPECT_EQ(lift_part(result).passengers.delivered, 2U);
}

TEST(PassengerStep, NeedsTwoLandingsOfTheBuilding) {
    EXPECT_THAT(refusal_of("steps: [passenger: 1 3]"), HasSubstr("give two landings"));
    EXPECT_THAT(refusal_of("steps: [passenger: 0 FRONT 3 FRONT]"), HasSubstr("give two landings"));
    EXPECT_THAT(refusal_of("steps: [passenger: 2 FRONT 3 FRONT]"), HasSubstr("no FRONT landing"));
}

TEST(EndStep, EndsEveryFaultOfThatTextAndNothingElse) {
    EXPECT_THAT(
        run_scenario(
            "faults: [{power_off: hall}]\n"
            "steps: [power_off: hall, load: 100lb, wait: 1s, end: Power_off hall,\n"
            "  {expect: bus.HallCall_1_Front_Up.age < 1s, within: 1s},\n"
            "  expect: plant.load_lb == 100, end: load 100 lb, expect: plant.load_lb == 0]"),
        passes());
}

TEST(EndStep, OffersTheNearestText) {
    EXPECT_THAT(
        refusal_of("steps:\n- power_off: hall\n- end: power_off hal\n- wait: 1s"),
        HasSubstr("3: there is no stimulus or fault \"power_off hal\" to end; did you mean"));
}

TEST(DropKey, IsTheOptionWhichOutranksIt) {
    EXPECT_EQ(scenario_spec("drop: 30%\nduration: 1s").drop_percent, 30);
    EXPECT_EQ(scenario_spec("drop: 30%\nduration: 1s", {.drop = "5"}).drop_percent, 5);
}

}  // namespace
}  // namespace liftbench::bench
