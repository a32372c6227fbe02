#include <cmath>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "buildings.hpp"

namespace liftbench::plant::car_tests {
namespace {

using enum Direction;
using test::BareLift;
using test::classic;
using test::course;
using test::office;
using testing::ElementsAre;

constexpr double exact = 1e-8;
constexpr Landing front_1{Floor{1}, Hallway::front};
constexpr Landing back_2{Floor{2}, Hallway::back};

Time at(double seconds) { return sim::after(0s, seconds); }

TEST(Car, StartsAtRestOnFloorOneWithEverySensorAtItsInitialValue) {
    for (const Building& building : {course(), classic(), office()}) {
        const BareLift rig{building};
        EXPECT_EQ(rig.car.position(), 0);
        EXPECT_FALSE(rig.car.moving());
        for (const MessageType& type : catalogue) {
            if (type.sender != Sender::plant && type.wire != Wire::from_plant) continue;
            for (int i = 0; i <= UINT8_MAX; ++i) {
                const auto instance = static_cast<std::uint8_t>(i);
                if (!exists(type.shape, instance, building.layout)) continue;
                const FrameId id = network_id(type.type, instance);
                EXPECT_EQ(rig.lift.read(id), initial_frame(id)) << type.name << ' ' << i;
            }
        }
    }
}

TEST(Car, ReachesEachSpeedAtOneMetrePerSecondSquared) {
    struct Case {
        Building building;
        Speed speed;
        double v;
    };
    for (const auto& [building, speed, v] :
         {Case{course(), Speed::level, 0.05}, Case{course(), Speed::slow, 0.25},
          Case{course(), Speed::fast, 5}, Case{classic(), Speed::fast, 1},
          Case{office(), Speed::level, 0.05}}) {
        for (const Direction way : up_and_down) {
            BareLift rig{building};
            rig.place(18);
            rig.drive(speed, way);
            rig.until(at(v / 2));
            EXPECT_NEAR(rig.car.velocity(), sign(way) * v / 2, exact);
            rig.until(at(v + 1));
            EXPECT_NEAR(rig.car.position(), 18 + sign(way) * (v * v / 2 + v), exact);
            EXPECT_EQ(rig.read(msg::drive_speed()).speed_mm_s, std::lround(1000 * v));
            EXPECT_EQ(rig.read(msg::drive_speed()).direction, way);
        }
    }
}

TEST(Car, TakesDirectionStopAsSpeedZero) {
    BareLift rig;
    rig.drive(Speed::slow, up);
    rig.until(1s);
    rig.drive(Speed::fast, stop);
    rig.until(5s);
    EXPECT_NEAR(rig.car.position(), 0.25, exact);
    EXPECT_EQ(rig.read(msg::drive_speed()), (DriveSpeed{0, stop}));
}

TEST(Car, StopsFromSlowAtOnceInTheClassicBuilding) {
    BareLift rig{classic()};
    rig.drive(Speed::slow, up);
    rig.until(1s);
    rig.drive(Speed::stop, stop);
    EXPECT_FALSE(rig.car.moving());
    rig.until(2s);
    EXPECT_NEAR(rig.car.position(), 0.25 - 0.03125, exact);
}

TEST(Car, BrakesFromFastToSlowBeforeTheClassicInstantStop) {
    BareLift rig{classic()};
    rig.drive(Speed::fast, up);
    rig.until(1s);
    rig.drive(Speed::stop, stop);
    rig.until(1750ms - 1us);
    EXPECT_NEAR(rig.car.velocity(), 0.250001, exact);
    rig.until(1750ms + 1us);
    EXPECT_FALSE(rig.car.moving());
    EXPECT_NEAR(rig.car.position(), 0.5 + (1 - 0.0625) / 2, exact);
}

TEST(Car, LimitsJerkAboveLevelSpeedInTheOffice) {
    BareLift rig{office()};
    rig.drive(Speed::fast, up);
    rig.until(250ms);
    EXPECT_NEAR(rig.car.velocity(), 0.05 + 1.5 * 0.2 * 0.2 / 2, exact);
    const double ramp = (2.5 - 0.05) / 1 + 1 / 1.5;
    const double run_up = 0.00125 + ramp * (0.05 + 2.5) / 2;
    rig.until(5s);
    const double cruised = 2.5 * (5 - 0.05 - ramp);
    EXPECT_NEAR(rig.car.position(), run_up + cruised, exact);

    rig.drive(Speed::stop, stop);
    rig.until(at(5 + ramp + 0.05) - 1us);
    EXPECT_TRUE(rig.car.moving());
    rig.wait(2us);
    EXPECT_FALSE(rig.car.moving());
    EXPECT_NEAR(rig.car.position(), 2 * run_up + cruised, exact);
}

TEST(Car, ReversesThroughRestAtTheServiceRate) {
    BareLift rig;
    rig.drive(Speed::slow, up);
    rig.until(1s);
    rig.drive(Speed::slow, down);
    rig.until(1350ms);
    EXPECT_EQ(rig.read(msg::drive_speed()), (DriveSpeed{100, down}));
    EXPECT_NEAR(rig.car.position(), 0.25 - 0.005, exact);
}

TEST(Car, BrakesAtTheServiceRateWhenPutToRestUntilWrittenAgain) {
    BareLift rig;
    rig.drive(Speed::fast, up);
    rig.until(3s);
    rig.lift.rest(msg::drive().wire().id);
    EXPECT_FALSE(rig.car.command());
    rig.until(7s);
    EXPECT_NEAR(rig.car.position(), 9, exact);
    rig.drive(Speed::fast, up);
    rig.until(8s);
    EXPECT_NEAR(rig.car.velocity(), 1, exact);
}

TEST(EmergencyBrake, SlowsTheCarAtThreeMetresPerSecondSquaredAndLatches) {
    for (const Building& building : {course(), classic(), office()}) {
        BareLift rig{building};
        rig.drive(Speed::fast, up);
        rig.until(5s);
        const double from = rig.car.position();
        const double v = building.drive.fast;
        rig.car.engage_brake();
        rig.wait(100ms);
        EXPECT_NEAR(rig.car.velocity(), v - 0.3, exact);
        rig.drive(Speed::slow, up);
        rig.wait(10s);
        EXPECT_NEAR(rig.car.position(), from + v * v / 6, exact);
        EXPECT_TRUE(rig.read(msg::emergency_brake()));
    }
}

TEST(FailedBrake, DoesNothingWhenEngaged) {
    BareLift rig;
    rig.drive(Speed::fast, up);
    rig.car.fail_brake(true);
    rig.until(1s);
    rig.car.engage_brake();
    rig.until(3s);
    EXPECT_NEAR(rig.car.velocity(), 3, exact);
}

TEST(FailedBrake, LetsAStoppedCarSinkAtHalfAMetrePerSecondSquared) {
    for (const Building& building : {course(), classic(), office()}) {
        BareLift rig{building};
        rig.place(10);
        rig.car.fail_brake(true);
        rig.until(1s);
        rig.car.engage_brake();
        rig.until(2s);
        EXPECT_NEAR(rig.car.position(), 9, exact);
        EXPECT_EQ(rig.read(msg::drive_speed()), (DriveSpeed{1000, down}));
    }
}

TEST(FailedBrake, KeepsSinkingWhenAFaultIsSetToWhatItWas) {
    BareLift rig;
    rig.place(10);
    rig.car.fail_brake(true);
    rig.until(1s);
    rig.car.fail_brake(true);
    rig.car.force_velocity(std::nullopt);
    rig.until(2s);
    EXPECT_NEAR(rig.car.position(), 9, exact);
}

TEST(FailedBrake, DoesNotTurnTheCarRoundWhenItFailsWhileBraking) {
    BareLift rig{office()};
    rig.drive(Speed::slow, up);
    rig.until(2s);
    rig.car.engage_brake();
    rig.wait(50ms);
    rig.car.fail_brake(true);
    for (int step = 0; step < 200; ++step) {
        rig.wait(10ms);
        ASSERT_GE(rig.car.velocity(), 0.05 - exact);
    }
    EXPECT_NEAR(rig.car.velocity(), 0.25, exact);
}

TEST(ForcedSpeed, HoldsWhateverTheDriveDoesUntilReleased) {
    BareLift rig;
    rig.car.force_velocity(2);
    rig.drive(Speed::level, up);
    rig.until(1s);
    rig.drive(Speed::stop, stop);
    rig.until(2s);
    EXPECT_NEAR(rig.car.position(), 4, exact);
    rig.car.force_velocity(std::nullopt);
    rig.until(9s);
    EXPECT_NEAR(rig.car.position(), 6, exact);
}

TEST(ForcedSpeed, YieldsToTheEmergencyBrake) {
    BareLift rig;
    rig.car.force_velocity(6);
    rig.car.engage_brake();
    rig.until(9s);
    EXPECT_NEAR(rig.car.position(), 6, exact);
}

TEST(AtFloor, HoldsWithinEightyMillimetresOfALanding) {
    BareLift rig;
    rig.drive(Speed::slow, up);
    const auto passes = [](double metres) { return at(metres / 0.25 + 0.125); };
    const auto holds = [&](Landing landing, Time time) {
        rig.until(time);
        return rig.read(msg::at_floor(landing));
    };
    EXPECT_TRUE(holds(front_1, passes(0.08) - 5ns));
    EXPECT_FALSE(holds(front_1, passes(0.08) + 5ns));
    EXPECT_FALSE(holds(back_2, passes(4.92) - 5ns));
    EXPECT_TRUE(holds(back_2, passes(4.92) + 5ns));
    EXPECT_TRUE(holds(back_2, passes(5.08) - 5ns));
    EXPECT_FALSE(holds(back_2, passes(5.08) + 5ns));
}

TEST(AtFloor, HoldsAboveSlowOnlyInTheClassicBuilding) {
    for (const Building& building : {course(), classic(), office()}) {
        BareLift rig{building};
        rig.car.force_velocity(-0.25);
        EXPECT_TRUE(rig.read(msg::at_floor(front_1)));
        rig.car.force_velocity(-0.26);
        EXPECT_EQ(rig.read(msg::at_floor(front_1)), building.name == "classic");
    }
}

TEST(Level, IsFalseFromFiveToEightyFiveMillimetresShortOfAFloor) {
    for (const Building& building : {course(), office()}) {
        BareLift rig{building};
        for (const double mm : {-85.1, -84.9, -5.1, -4.9, 0.0, 4.9, 5.1, 84.9, 85.1}) {
            rig.place(building.position(Floor{3}) + mm / 1000);
            EXPECT_EQ(rig.read(msg::level(up)), mm < -85 || mm > -5) << mm;
            EXPECT_EQ(rig.read(msg::level(down)), mm < 5 || mm > 85) << mm;
            EXPECT_EQ(rig.car.level(), std::abs(mm) < 5) << mm;
        }
    }
}

TEST(Level, GoesByAtFloorInTheClassicBuilding) {
    BareLift rig{classic()};
    rig.place(10.079);
    EXPECT_TRUE(rig.car.level());
    EXPECT_TRUE(rig.read(msg::level(down)));
    rig.place(10.081);
    EXPECT_FALSE(rig.car.level());
}

TEST(CarLevelPosition, IsTheLastMarkPassedEitherWay) {
    BareLift rig;
    std::vector<int> marks;
    for (const double velocity : {0.29, 0.02, 0.05, -0.05, -0.02, -0.08, -0.3, -0.02}) {
        rig.car.force_velocity(velocity);
        rig.wait(1s);
        marks.push_back(rig.read(msg::car_level_position()));
    }
    // At 290, 310, 360, 310, 290, 210, -90 and -110 mm.
    EXPECT_THAT(marks, ElementsAre(200, 300, 300, 300, 300, 300, 0, -100));
}

TEST(Hoistway, HasLimitsOneMetreOutAndBuffersAFifthFurther) {
    for (const Building& building : {course(), classic(), office()}) {
        for (const Direction way : up_and_down) {
            BareLift rig{building};
            const double end = way == up ? building.position(building.layout.top()) : 0;
            rig.place(end);
            rig.car.force_velocity(sign(way));
            rig.until(1s - 5ns);
            EXPECT_FALSE(rig.read(msg::hoistway_limit(way)));
            rig.until(1s + 5ns);
            EXPECT_TRUE(rig.read(msg::hoistway_limit(way)));
            EXPECT_FALSE(rig.read(msg::hoistway_limit(opposite(way))));
            rig.until(5s);
            ASSERT_TRUE(rig.car.buffer_strike());
            EXPECT_NEAR(sim::seconds(rig.car.buffer_strike()->time), 1.2, exact);
            EXPECT_FALSE(rig.car.moving());
        }
    }
}

TEST(Hoistway, LetsTheCarDriveOffABuffer) {
    BareLift rig;
    rig.drive(Speed::fast, down);
    rig.until(5s);
    const double pressed = rig.car.position();
    EXPECT_LT(pressed, -1.2);
    rig.drive(Speed::fast, up);
    rig.until(6s);
    EXPECT_NEAR(rig.car.position(), pressed + 0.5, exact);
}

TEST(Weight, IsInTenthsOfAPoundAndAlarmsAboveCapacity) {
    BareLift rig;
    rig.lift.add_load(1400);
    EXPECT_EQ(rig.read(msg::car_weight()), 14000);
    EXPECT_FALSE(rig.read(msg::car_weight_alarm()));
    rig.lift.add_load(0.1);
    EXPECT_TRUE(rig.read(msg::car_weight_alarm().wire()));
}

/// How far the car sinks in 1,000 changes of load, each of which ends near `pounds`.
double sinking(BareLift& rig, double pounds) {
    rig.lift.add_load(pounds);
    rig.place(20);
    for (int i = 0; i < 1000; ++i) rig.lift.add_load(i % 2 == 0 ? 0.1 : -0.1);
    return 20 - rig.car.position();
}

TEST(CableSlip, SinksAHeavyCarTenMillimetresOneTimeInTen) {
    for (const Building& building : {course(), office()}) {
        BareLift rig{building};
        const double slips = sinking(rig, 934) / 0.01;
        EXPECT_NEAR(slips, std::round(slips), 1e-6);
        EXPECT_NEAR(slips, 100, 29);  // three standard deviations
    }
}

TEST(CableSlip, SparesALightCarAMovingOneAndTheClassicBuilding) {
    BareLift light;
    EXPECT_EQ(sinking(light, 933), 0);
    BareLift moving;
    moving.drive(Speed::level, up);
    EXPECT_EQ(sinking(moving, 1200), 0);
    BareLift simple{classic()};
    EXPECT_EQ(sinking(simple, 1200), 0);
}

/// Remembers what the car's state was when it last told of it.
struct Watcher final : LiftListener {
    explicit Watcher(BareLift& rig) : car{rig.car}, told{state()} { rig.lift.listen(*this); }

    std::vector<bool> state() const {
        return {car.level(),          car.at_floor(car.nearest_floor()),
                car.within(0.2),      car.within(0.02),
                car.at_limit(up),     car.at_limit(down),
                car.moving(),         car.faster_than(0.05),
                car.faster_than(0.25)};
    }
    void car_moved() override { told = state(); }
    void trip_started(Direction way) override { trips += way == up ? '^' : 'v'; }
    void trip_ended() override { trips += '.'; }

    const Car& car;
    std::vector<bool> told;
    std::string trips;
};

TEST(Car, CountsLevellingAsNoTrip) {
    BareLift rig;
    const Watcher watcher{rig};
    for (const auto& [speed, way] :
         {DriveCommand{Speed::level, down}, DriveCommand{Speed::slow, up},
          DriveCommand{Speed::slow, down}}) {
        rig.drive(speed, way);
        rig.wait(1s);
        rig.drive(Speed::stop, stop);
        rig.wait(1s);
    }
    EXPECT_EQ(watcher.trips, "^.v.");
}

RC_GTEST_PROP(Car, KeepsItsLimitsAndTellsOfEveryEdgeWhateverIsCommanded, ()) {
    const auto pick = [](int count) {
        return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count));
    };
    BareLift rig{pick(2) == 0 ? course() : office()};
    rig.place(pick(2) == 0 ? 0 : 35);
    const Watcher watcher{rig};
    for (int command = 0; command < 8; ++command) {
        rig.drive(static_cast<Speed>(pick(4)), static_cast<Direction>(pick(2)));
        const Duration step = (1 + pick(100)) * 1'000'003ns;
        for (int i = 0; i < 12; ++i) {
            const double before = rig.car.velocity();
            rig.wait(step);
            const double change = std::abs(rig.car.velocity() - before);
            const bool on_buffer = std::abs(rig.car.offset()) > 1;
            RC_ASSERT(on_buffer || change <= sim::seconds(step) + exact);
            RC_ASSERT(rig.car.speed() <= rig.building.drive.fast + exact);
            const bool told = watcher.told == watcher.state();
            RC_ASSERT(told);
        }
    }
}

}  // namespace
}  // namespace liftbench::plant::car_tests
