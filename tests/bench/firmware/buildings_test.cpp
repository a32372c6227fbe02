// The reference firmware in buildings that are far from the shipped ones.

#include <map>
#include <string>

#include <liftbench/bench/lift/config/building_file.hpp>

#include "../monitors/harness.hpp"
#include "../scenario/scenario_harness.hpp"

namespace liftbench::bench {
namespace {

/// Three floors with these settings, and three people who go up and down.
Result traffic_in(const std::string& settings) {
    const test::TempDir folder;
    const std::string building = folder.write("b.yaml", "floors: 3\n" + settings);
    return run_scenario("passengers: [0s 1 FRONT 2 FRONT, 0s 1 FRONT 3 FRONT, 9s 3 FRONT 1 FRONT]",
                        {.building = building});
}

void expect_service_in(std::initializer_list<const char*> buildings) {
    for (const char* settings : buildings) EXPECT_THAT(traffic_in(settings), passes()) << settings;
}

TEST(OtherBuildings, CarLevelsThoughLevelIsTooFastToStopFrom) {
    expect_service_in({"drive: {slow: 0.5m/s, level: 0.3m/s}",
                       "drive: {level: 0.1m/s, acceleration: 0.2m/s2}",
                       "hoistway: {level_tolerance: 1mm}",
                       "hoistway: {level_tolerance: 15mm}\nservice: {stop_accuracy: 15mm}"});
}

TEST(OtherBuildings, CarStopsInANarrowZoneWithoutLevelling) {
    expect_service_in({"hoistway: {levelling: false, floor_zone: 10mm}\ndrive: {slow: 1m/s}"});
}

TEST(OtherBuildings, DriveTrustsASpeedThatChangesSlowly) {
    expect_service_in({"drive: {acceleration: 0.1m/s2, jerk: 0.0155m/s3}"});
}

TEST(OtherBuildings, DoorLearnsToWaitForSlowPeople) {
    expect_service_in(
        {"people: {door_look: 10s}",
         "people: {crossing: {least: 25s, most: 25s}, width: {least: 31, most: 31}}"});
}

TEST(OtherBuildings, StallLimitLeavesTimeForOneDelivery) {
    expect_service_in({"service: {stall: 1s}"});
    for (const char* name : {"course", "classic", "office"})
        EXPECT_EQ(load_building(name).service.stall, 300s) << name;
}

TEST(OtherBuildings, ButtonKeepsABriefPressMadeJustAsTheDoorShut) {
    EXPECT_THAT(run_scenario(R"(
steps:
  - press: CarCall_1_Front
  - {expect: not plant.doors_closed, within: 2s}
  - {expect: plant.doors_closed, within: 20s}
  - {press: CarCall_1_Front, for: 100us}
  - {expect: not plant.doors_closed, within: 2s}
)"),
                passes());
}

TEST(OtherBuildings, ThoseThatContradictTheRulesAreRefusedAtTheirLine) {
    const std::map<std::string, std::string> causes{
        {"hoistway: {level_tolerance: 15mm}", "the Level sensors call the car level 15 mm from"},
        {"service: {level_limit: 4mm}", "the Level sensors call the car level 5 mm from"},
        {"car: {slip_distance: 40mm}", "cable slip can leave the car 85 mm below a floor"},
        {"service: {level_deadline: 0s}", "cable slip can leave the car 25 mm below a floor"},
        {"drive: {slow: 1m/s, acceleration: 0.2m/s2}",
         "use-fast wants FAST on a trip of one floor"},
        {"landings: {front: [-1, 1-8]}", "there is no floor -1: the lowest floor is 1"},
        {"safety: {reversal_deadline: 20ms}", "safety.reversal_deadline is"},
        {"doors: {reversal_hold: 0s}", "doors.reversal_hold is"},
        {"service: {lantern_deadline: 50ms}", "service.lantern_deadline is"},
        {"service: {lamp_deadline: 50ms}", "service.lamp_deadline is"},
        {"service: {lamp_window: 50ms}", "service.lamp_window is"},
        {"service: {call_grace: 0s}", "service.call_grace is"}};
    const test::TempDir folder;
    for (const auto& [settings, cause] : causes) {
        const std::string path = folder.write("b.yaml", "name: odd\n" + settings);
        EXPECT_THAT(test::error_of([&] { load_building(path); }),
                    testing::HasSubstr("b.yaml:2: " + cause));
    }
}

}  // namespace
}  // namespace liftbench::bench
