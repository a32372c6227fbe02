#include <map>
#include <optional>
#include <vector>

#include <gmock/gmock.h>

#include <liftbench/plant/people/crowd.hpp>

#include "buildings.hpp"

namespace liftbench::plant::people_tests {
namespace {

using enum DoorCommand;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr Direction up = Direction::up;
constexpr Direction down = Direction::down;
constexpr Hallway front = Hallway::front;
constexpr Hallway back = Hallway::back;

Landing at(int floor, Hallway hallway = front) { return {Floor{floor}, hallway}; }
Trip trip(int from, int to, Time arrival = 0s) { return {arrival, at(from), at(to)}; }
Trip rider(Landing to) { return {0s, at(1), to, true}; }

/// Everybody is alike, so that times are exact. A door that is opened at t is not closed from
/// t + 80 ms and is wide enough from t + 660 ms; one that is closed at t is shut at t + 2 s.
Building uniform_people() {
    Building building = test::course();
    building.people.width = {31, 31};
    building.people.press = {300ms, 300ms};
    building.people.crossing = {1500ms, 1500ms};
    building.people.backing_out = {3s, 3s};
    building.people.missed_openings = {3, 3};
    building.people.random_order = false;
    building.car.slip_probability = 0;
    return building;
}

/// Passengers and their lift, with the test as its firmware. A press lights its lamp.
struct ActiveRun final : test::BareLift, LiftListener {
    explicit ActiveRun(std::vector<Trip> all, int floor = 1, Building settings = uniform_people(),
                       std::uint32_t seed = 1)
        : BareLift{std::move(settings)}, trips{std::move(all)}, crowd{lift, trips, seed} {
        lift.listen(*this);
        go_to(floor);
    }

    void button_changed(Button button) override {
        const bool pressed = lift.panel().pressed(button);
        (pressed ? presses : releases).push_back(lift.now());
        if (!pressed) return;
        buttons.push_back(button);
        if (lamps_work) write(msg::lamp(button), true);
    }
    void load_changed() override { crossings.push_back(lift.now()); }
    void stepped(const PassengerState& person) {
        if (person.whereabouts == Whereabouts::finished) left_at[person.number] = person.landing;
    }

    void show(int floor) { write(msg::car_position_indicator(), Floor{floor}); }
    void go_to(int floor) {
        place(building.position(Floor{floor}));
        show(floor);
    }
    void lantern(Direction shown) {
        for (const Direction d : up_and_down) write(msg::car_lantern(d), d == shown);
    }
    void door_at(Time time, DoorCommand command, Hallway hallway = front) {
        until(time);
        door(command, hallway);
    }
    void darken_lamps() {
        for (const Button button : buttons) write(msg::lamp(button), false);
    }

    /// One whole opening, of 8 s.
    void visit(Direction shown) {
        lantern(shown);
        door(open);
        wait(5s);
        door(close);
        wait(3s);
        lantern(Direction::stop);
    }
    const Passenger& person(std::size_t number = 1) const { return crowd.present().at(number); }

    std::vector<Trip> trips;
    Crowd crowd;
    bool lamps_work = true;
    std::vector<Time> presses, releases, crossings;
    std::vector<Button> buttons;
    std::map<std::size_t, Landing> left_at;
    sim::Subscription<PassengerState> steps{lift.channels(), passenger_channel,
                                            [this](const auto& step) { stepped(step.value); }};
};

TEST(InTheHall, PeoplePressAfter200MillisecondsAndAgainWhenTheLampGoesDark) {
    ActiveRun s{{trip(4, 1, 1s)}};
    s.until(5050ms);
    EXPECT_THAT(s.releases, ElementsAre(1500ms));
    EXPECT_THAT(s.buttons, ElementsAre(Button{at(4), down}));
    EXPECT_EQ(s.person().satisfaction(), 1);
    s.darken_lamps();
    s.until(9s);
    EXPECT_THAT(s.presses, ElementsAre(1200ms, 5100ms));
}

TEST(InTheHall, PeoplePressADeadButtonEveryHalfSecondAndLoseATenthEachTime) {
    ActiveRun s{{trip(4, 8)}};
    s.lamps_work = false;
    s.until(1500ms);
    EXPECT_THAT(s.presses, ElementsAre(200ms, 700ms, 1200ms));
    EXPECT_DOUBLE_EQ(s.person().satisfaction(), 0.81);
}

TEST(InTheHall, NobodyPressesALitButton) {
    ActiveRun s{{trip(4, 8), trip(4, 5, 1s)}};
    s.until(9s);
    EXPECT_THAT(s.presses, ElementsAre(200ms));
}

TEST(InTheHall, WhoeverArrivesAtAnOpenDoorStaysOutAndCallsWhenItShuts) {
    ActiveRun s{{trip(1, 3, 1s)}};
    s.door(open);
    s.door_at(5050ms, close);
    s.until(9s);
    EXPECT_THAT(s.crossings, IsEmpty());
    EXPECT_THAT(s.presses, ElementsAre(7200ms));
}

TEST(InTheHall, PeopleIgnoreTheOtherHallwaysDoor) {
    ActiveRun s{{trip(1, 3, 1s)}};
    s.door_at(1s, open, back);
    s.until(9s);
    EXPECT_THAT(s.presses, ElementsAre(1200ms));
    EXPECT_THAT(s.crossings, IsEmpty());
}

TEST(InTheHall, PeopleLeftBehindWaitTenSecondsBeforePressing) {
    ActiveRun s{{trip(4, 1)}, 4};
    s.lantern(up);
    s.door_at(1s, open);
    s.darken_lamps();
    s.door_at(5050ms, close);
    s.until(30s);
    EXPECT_THAT(s.presses, ElementsAre(200ms, 17100ms));
}

TEST(InTheHall, PeopleLeftBehindBoardIfTheDoorReopens) {
    ActiveRun s{{trip(4, 1)}, 4};
    s.visit(up);
    s.visit(down);
    EXPECT_THAT(s.crossings, ElementsAre(10200ms));
}

TEST(Boarding, StartsAtTheFirstLookAtAWideGapAndAddsTheWeightAtItsEnd) {
    ActiveRun s{{trip(1, 3)}};
    s.door_at(1s, open);
    s.until(3200ms - 1ns);
    EXPECT_EQ(s.read(msg::car_weight()), 0);
    s.until(3200ms);
    EXPECT_EQ(s.read(msg::car_weight()), 1500);
}

TEST(Boarding, WaitsUntilTheCarIsLevel) {
    ActiveRun s{{trip(1, 3)}};
    s.place(-0.006);
    s.door_at(1s, open);
    s.until(5050ms);
    s.place(-0.004);
    s.until(9s);
    EXPECT_THAT(s.crossings, ElementsAre(6600ms));
}

TEST(Boarding, IsNotBlockedByThoseGoingTheOtherWay) {
    ActiveRun s{{trip(4, 1), trip(4, 8)}, 4};
    s.visit(up);
    EXPECT_THAT(s.crossings, ElementsAre(2200ms));
    EXPECT_TRUE(s.person(2).in_car());
}

TEST(Boarding, GoesOneAtATimeInOrderAfterThoseWhoLeave) {
    ActiveRun s{{trip(4, 8), trip(4, 1), rider(at(4))}, 4};
    s.door_at(1s, open);
    s.until(3200ms);
    EXPECT_EQ(s.left_at.size(), 1);
    s.until(4800ms);
    EXPECT_TRUE(s.person(1).in_car());
    EXPECT_FALSE(s.person(2).in_car());
    s.until(6400ms);
    EXPECT_TRUE(s.person(2).in_car());
    for (std::size_t i = 2; i < 4; ++i) EXPECT_GE(s.crossings.at(i) - s.crossings[i - 1], 1500ms);
}

TEST(Boarding, GoesByArrivalAndNotByWhoLooksFirst) {
    ActiveRun s{{trip(4, 5, 90ms), trip(4, 6, 1050ms), trip(4, 7, 2010ms)}, 4};
    s.door_at(2920ms, open);
    for (const std::size_t next : {1U, 2U, 3U}) {
        EXPECT_FALSE(s.person(next).in_car());
        while (s.crossings.size() < next && s.lift.now() < 20s) s.wait(100ms);
        EXPECT_TRUE(s.person(next).in_car());
    }
}

/// Who boards first of three who wait at floor 4, after this many openings for the other direction.
std::size_t first_of_three(std::uint32_t seed, int missed_openings) {
    Building building = uniform_people();
    building.people.random_order = true;
    ActiveRun s{{trip(4, 5), trip(4, 6, 10ms), trip(4, 7, 20ms)}, 4, building, seed};
    s.until(1s);
    for (int i = 0; i < missed_openings; ++i) s.visit(down);
    s.door(open);
    s.wait(2500ms);
    for (const auto& [number, person] : s.crowd.present()) {
        if (person.in_car()) return number;
    }
    return 0;
}

TEST(Boarding, InRandomOrderFavoursNobodyAndIsDrawnAnewAtEachOpening) {
    std::map<std::size_t, int> firsts;
    int changed = 0;
    for (std::uint32_t seed = 1; seed <= 150; ++seed) {
        const std::size_t first = first_of_three(seed, 0);
        ASSERT_EQ(first, first_of_three(seed, 0));
        ++firsts[first];
        changed += first == first_of_three(seed, 1) ? 0 : 1;
    }
    for (const std::size_t number : {1U, 2U, 3U}) EXPECT_NEAR(firsts[number], 50, 20);
    EXPECT_NEAR(changed, 100, 20);
}

TEST(Boarding, FailsInANarrowGapAndBlocksTheDoorWhileBackingOut) {
    ActiveRun s{{trip(1, 3)}};
    s.door_at(1s, open);
    s.door_at(2s, close);
    s.until(6200ms - 1ns);
    EXPECT_EQ(s.lift.door(front).gap(), 30);
    EXPECT_TRUE(s.read(msg::door_reversal(front, Side::left)));
    s.until(6300ms);
    EXPECT_LT(s.lift.door(front).gap(), 30);
    EXPECT_THAT(s.crossings, IsEmpty());
    s.door(open);
    s.until(9s);
    EXPECT_TRUE(s.person().in_car());
    EXPECT_DOUBLE_EQ(s.person().satisfaction(), 0.8);
}

TEST(Lanterns, AreIgnoredOnceMissesExceedAPersonsNumber) {
    ActiveRun s{{trip(4, 1)}, 4};
    for (int miss = 0; miss < 4; ++miss) s.visit(up);
    EXPECT_FALSE(s.person().in_car());
    s.lantern(up);
    s.door(open);
    s.wait(3s);
    s.lantern(Direction::stop);
    s.wait(5s);
    EXPECT_TRUE(s.person().in_car());
    EXPECT_DOUBLE_EQ(s.person().satisfaction(), 0.5);
}

TEST(Lanterns, CountAsAMissThoughTheyGoDarkBeforeTheDoorIsShut) {
    ActiveRun s{{trip(4, 1)}, 4};
    for (int miss = 0; miss < 4; ++miss) {
        s.lantern(up);
        s.door_at(miss * 8s, open);
        s.door_at(miss * 8s + 3s, close);
        s.wait(1700ms);
        s.lantern(Direction::stop);
        s.wait(1s);
    }
    s.visit(up);
    EXPECT_TRUE(s.person().in_car());
}

TEST(Lanterns, DoNotMatterOnATripToTheSameFloor) {
    std::map<Direction, int> called;
    for (std::uint32_t seed = 1; seed <= 12; ++seed) {
        ActiveRun s{{{0s, at(7), at(7, back)}}, 7, uniform_people(), seed};
        s.until(1s);
        const Direction way = s.buttons.at(0).direction;
        ++called[way];
        s.lantern(seed % 2 == 0 ? way : opposite(way));
        s.door(open);
        s.until(4s);
        s.lantern(Direction::stop);
        s.until(9s);
        EXPECT_TRUE(s.person().in_car());
        EXPECT_EQ(s.person().satisfaction(), 1);
    }
    EXPECT_TRUE(called[up] > 0 && called[down] > 0);
}

TEST(SameFloorTrip, PressesOnlyAButtonThatExistsAndGoesInAndOut) {
    for (std::uint32_t seed = 1; seed <= 6; ++seed) {
        ActiveRun s{{trip(8, 8)}, 8, uniform_people(), seed};
        s.door_at(1s, open);
        s.until(9s);
        EXPECT_THAT(s.buttons, ElementsAre(Button{at(8), down}));
        EXPECT_THAT(s.crossings, ElementsAre(3200ms, 4800ms));
        EXPECT_EQ(s.crowd.score().delivered, 1);
    }
}

TEST(Lanterns, SendRidersOutAgainIfTheyChangeWhileTheDoorIsOpen) {
    for (const Direction changed_to : {down, Direction::stop}) {
        ActiveRun s{{trip(4, 8)}, 4};
        s.lantern(up);
        s.door_at(1s, open);
        s.until(4050ms);
        s.lantern(changed_to);
        s.until(9s);
        EXPECT_THAT(s.crossings, ElementsAre(3200ms, 5600ms));
        EXPECT_DOUBLE_EQ(s.person().satisfaction(), 0.8);
    }
}

TEST(InTheCar, PeoplePressOnceTheDoorOfTheirDestinationsHallwayIsClosed) {
    ActiveRun s{{trip(1, 3), {0s, at(1), at(2, back)}}};
    s.door_at(1s, open);
    s.door_at(6050ms, close);
    s.until(8050ms);
    EXPECT_THAT(s.buttons, ElementsAre(Button{at(1), up}, Button{at(2, back)}));
    s.until(8250ms);
    EXPECT_EQ(s.buttons.back(), Button{at(3)});
    s.darken_lamps();
    s.until(9s);
    EXPECT_DOUBLE_EQ(s.person(2).satisfaction(), 0.9);
}

TEST(InTheCar, PeopleStillPressWhileWaitingToStepOut) {
    ActiveRun s{{{0s, at(1), at(2, back)}}};
    s.lantern(up);
    s.door_at(1s, open);
    s.until(3s);
    s.place(-0.01);
    s.lantern(down);
    s.until(5s);
    EXPECT_EQ(s.buttons.back(), Button{at(2, back)});
}

TEST(Leaving, NeedsTheIndicatorTheRightDoorAndALevelCar) {
    ActiveRun s{{rider(at(7, back))}, 7};
    s.door(open, front);
    s.until(5s);
    s.show(6);
    s.door(open, back);
    s.until(10s);
    s.show(7);
    s.place(30.006);
    s.until(15050ms);
    s.place(30);
    s.until(20s);
    EXPECT_THAT(s.crossings, ElementsAre(0s, 16600ms));
    EXPECT_EQ(s.left_at.at(1), at(7, back));
}

TEST(Leaving, AtTheWrongFloorByAWrongIndicatorIsNoDelivery) {
    ActiveRun s{{rider(at(5))}, 4};
    s.show(5);
    s.visit(up);
    EXPECT_EQ(s.left_at.at(1), at(4));
    EXPECT_EQ(s.crowd.score().delivered, 0);
}

TEST(Overload, SendsOutTheLastOneInAtEachChangeOfWeight) {
    ActiveRun s{std::vector<Trip>(11, rider(at(7, back)))};
    s.door(open, back);
    s.door(open, front);
    s.until(20s);
    EXPECT_THAT(s.crossings, ElementsAre(0s, 2200ms, 3700ms));
    EXPECT_FALSE(s.read(msg::car_weight_alarm()));
    for (const std::size_t number : {10U, 11U}) {
        EXPECT_FALSE(s.person(number).in_car());
        EXPECT_EQ(s.person(number).landing(), at(1, front));
    }
}

/// Nine ride, and two wait at floor 1. The first boards by 3.2 s and is out again by 4.8 s.
std::vector<Trip> one_too_many() {
    std::vector<Trip> trips(9, rider(at(7, back)));
    trips.insert(trips.end(), 2, trip(1, 3));
    return trips;
}

TEST(Overload, MakesThoseWaitingStandBackUntilTenSecondsAfterTheDoorShuts) {
    ActiveRun s{one_too_many()};
    s.door_at(1s, open);
    s.write(msg::lamp({at(1), up}), false);
    s.door_at(8050ms, close);
    s.presses.clear();
    s.until(20040ms);
    EXPECT_THAT(s.crossings, ElementsAre(0s, 3200ms, 4800ms));
    EXPECT_THAT(s.presses, IsEmpty());
    s.until(20060ms);
    EXPECT_EQ(s.presses.size(), 1);
}

TEST(Overload, KeepsThoseWhoStandBackOutOfAReopenedDoor) {
    ActiveRun s{one_too_many()};
    s.until(1s);
    s.visit(up);
    s.visit(up);
    EXPECT_EQ(s.crossings.size(), 3);
    s.until(30s);
    s.visit(up);
    EXPECT_EQ(s.crossings.size(), 5);
}

TEST(Overload, IsNotCausedByRoundingInTheSumOfWeights) {
    for (int people = 2; people <= 20; ++people) {
        constexpr double pounds_per_kg = 1 / 0.45359237;
        Building building = uniform_people();
        building.car.capacity = people * 75 * pounds_per_kg;
        test::BareLift bare{building};
        for (int i = 0; i < people; ++i) bare.lift.add_load(75 * pounds_per_kg);
        EXPECT_FALSE(bare.lift.overloaded()) << people;
    }
}

TEST(Overload, SoundsAgainEveryTenSeconds) {
    ActiveRun s{{trip(1, 3, 1s)}};
    s.lift.add_load(1500);
    s.door(open);
    s.until(2s);
    s.door_at(9s, close);
    s.until(30s);
    ASSERT_EQ(s.presses.size(), 1);
    EXPECT_NEAR(sim::seconds(s.presses[0]), 21, 1e-6);
}

TEST(Satisfaction, IsUntouchedByTheFirstPressAfterAnOverload) {
    ActiveRun s{one_too_many()};
    s.door_at(1s, open);
    s.write(msg::lamp({at(1), up}), false);
    s.door_at(8050ms, close);
    s.lamps_work = false;
    s.until(20100ms);
    for (const std::size_t number : {10U, 11U}) EXPECT_EQ(s.person(number).satisfaction(), 1);
    s.until(20600ms);
    for (const std::size_t number : {10U, 11U}) EXPECT_EQ(s.person(number).satisfaction(), 0.9);
}

TEST(Satisfaction, IsUntouchedByTheFirstPressAfterAFailedCrossing) {
    ActiveRun s{{trip(1, 3)}};
    s.door_at(1s, open);
    s.darken_lamps();
    s.door_at(2s, close);
    s.until(30s);
    EXPECT_EQ(s.presses.size(), 2);
    EXPECT_DOUBLE_EQ(s.person().satisfaction(), 0.8);
}

TEST(Satisfaction, HalvesWhenTheCarLeavesAgainstTheLantern) {
    for (const Direction way : up_and_down) {
        ActiveRun s{{trip(4, 8)}, 4};
        s.visit(up);
        s.drive(Speed::slow, way);
        s.wait(1s);
        EXPECT_EQ(s.person().satisfaction(), way == up ? 1 : 0.5);
    }
}

TEST(Satisfaction, IsUntouchedByACarThatLeavesTheRightWayWithItsDoorOpen) {
    ActiveRun s{{trip(4, 8)}, 4};
    s.lantern(up);
    s.door_at(1s, open);
    s.until(4s);
    s.drive(Speed::slow, up);
    s.until(5s);
    EXPECT_EQ(s.person().satisfaction(), 1);
}

TEST(Satisfaction, HalvesWhenTheIndicatorPassesTheDestination) {
    const auto after = [](std::initializer_list<int> shown) {
        ActiveRun s{{rider(at(3))}};
        s.drive(Speed::fast, up);
        for (const int floor : shown) {
            s.wait(1s);
            if (floor == 0) s.lift.rest(msg::car_position_indicator().wire().id);
            if (floor > 0) s.show(floor);
        }
        return s.person().satisfaction();
    };
    EXPECT_EQ(after({2, 3}), 1);
    EXPECT_EQ(after({2, 1}), 1);
    EXPECT_EQ(after({3, 0, 3}), 1);
    EXPECT_EQ(after({2, 3, 4, 5}), 0.5);
    EXPECT_EQ(after({2, 5}), 0.5);
    EXPECT_EQ(after({3, 0, 4}), 0.5);
    EXPECT_EQ(after({4, 3, 2}), 0.25);
}

TEST(Satisfaction, HalvesWhenTheDoorShutsBeforeSomeoneGetsOut) {
    ActiveRun s{{rider(at(4))}, 4};
    s.door_at(1s, open);
    s.door_at(1500ms, close);
    s.until(5s);
    EXPECT_EQ(s.person().satisfaction(), 0.5);
}

TEST(Score, IsFourTimesTheMeanDeliveryTimePlusTheLongest) {
    ActiveRun s{{rider(at(4)), trip(1, 3, 1s), trip(8, 1, 1h)}};
    s.until(2s);
    s.visit(up);
    s.go_to(3);
    s.visit(up);
    s.go_to(4);
    s.darken_lamps();
    s.wait(1s);
    s.visit(up);
    const ServiceScore score = s.crowd.score();
    EXPECT_EQ(score.total, 3);
    EXPECT_EQ(score.delivered, 2);
    EXPECT_NEAR(score.score(), 4 * (11.2 + 21.2) / 2 + 21.2, 1e-9);
    EXPECT_NEAR(score.mean_satisfaction, 95, 1e-9);
    EXPECT_NEAR(score.min_satisfaction, 90, 1e-9);
    EXPECT_TRUE(s.crowd.present().empty());
}

TEST(Traits, AreDrawnFromTheBuildingsRanges) {
    std::vector<Duration> presses;
    for (std::uint32_t seed = 1; seed <= 30; ++seed) {
        ActiveRun s{{trip(1, 3)}, 1, test::course(), seed};
        s.door_at(2s, open);
        s.until(9s);
        presses.push_back(s.releases.at(0) - s.presses.at(0));
        // The gap is 20% at 2.44 s and 45% at 2.94 s.
        EXPECT_GE(s.crossings.at(0), 2500ms + 1s);
        EXPECT_LE(s.crossings.at(0), 3000ms + 2s);
    }
    const auto [shortest, longest] = std::ranges::minmax(presses);
    EXPECT_TRUE(shortest >= 250ms && shortest < 400ms);
    EXPECT_TRUE(longest > 850ms && longest <= 1s);
}

}  // namespace
}  // namespace liftbench::plant::people_tests
