#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "buildings.hpp"

namespace liftbench::plant::buffer_tests {
namespace {

using enum Direction;
using test::BareLift;
using test::course;
using test::office;

/// Energy: ½ m v² + m g x = ½ k x².
double compression_of(const BufferSettings& buffer, Direction end, double speed) {
    const double sag = end == down ? buffer.car_mass * buffer.gravity / buffer.stiffness : 0;
    return sag + std::sqrt(sag * sag + buffer.car_mass * speed * speed / buffer.stiffness);
}

/// Sends the car from the end floor into the buffer, and returns where that begins.
double aim_at_buffer(BareLift& rig, Direction end, double speed) {
    const double floor = end == up ? rig.building.position(rig.building.layout.top()) : 0;
    rig.place(floor);
    rig.car.force_velocity(sign(end) * speed);
    return floor + sign(end) * 1.2;
}

TEST(Buffer, TakesTheCarsWeightAtTheLowerEndOnly) {
    struct Case {
        Direction end;
        double compression;
        double deceleration;
    };
    for (const auto& [end, compression, deceleration] :
         {Case{down, 0.087036804, 400 * 0.087036804 - 9.81}, Case{up, 0.0575, 23}}) {
        BareLift rig;
        const double buffer = aim_at_buffer(rig, end, 1.15);
        EXPECT_FALSE(rig.car.buffer_strike());
        rig.until(5s);
        const BufferStrike strike = rig.car.buffer_strike().value();
        EXPECT_EQ(strike.end, end);
        EXPECT_EQ(strike.speed, 1.15);
        EXPECT_NEAR(strike.compression, compression, 1e-6 * compression);
        EXPECT_NEAR(strike.peak_deceleration, deceleration, 1e-6 * deceleration);
        EXPECT_NEAR(rig.car.position(), buffer + sign(end) * compression, 2e-6);
        EXPECT_FALSE(rig.car.moving());
    }
}

TEST(Buffer, SlowsTheCarOnAQuarterWaveWhateverTheDriveAndBrakeDo) {
    BareLift rig;
    const double buffer = aim_at_buffer(rig, up, 1);
    for (int ms = 5; ms < 78; ms += 5) {
        rig.until(1200ms + ms * 1ms);
        EXPECT_NEAR(rig.car.position(), buffer + 0.05 * std::sin(0.02 * ms), 1e-5);
        EXPECT_NEAR(rig.car.velocity(), std::cos(0.02 * ms), 1e-3);
        rig.drive(Speed::fast, down);
        rig.car.engage_brake();
    }
    rig.until(1280ms);
    EXPECT_FALSE(rig.car.moving());
}

TEST(Buffer, RemembersTheHardestOfSeveralStrikes) {
    BareLift rig;
    for (const double speed : {1.0, 3.0, 2.0}) {
        rig.car.force_velocity(-speed);
        rig.wait(3s);
        EXPECT_NEAR(rig.car.position(), -1.2 - compression_of(rig.building.buffer, down, speed),
                    1e-5);
        rig.car.force_velocity(1);
        rig.wait(1s);
    }
    EXPECT_EQ(rig.car.buffer_strike().value().speed, 3);
}

RC_GTEST_PROP(Buffer, MatchesTheClosedFormForAnySettingsAndSpeed, ()) {
    const auto between = [](double least, double most) {
        const int step = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 1001));
        return least * std::pow(most / least, step / 1000.0);
    };
    const BufferSettings buffer{between(1e4, 1e8), between(50, 20'000), between(0.1, 30)};
    const Direction end = *rc::gen::element(up, down);
    const double speed = between(1e-9, 60);
    const BufferStroke stroke = strike_buffer(buffer, 0s, sign(end) * speed);
    RC_ASSERT(std::abs(stroke.strike.compression / compression_of(buffer, end, speed) - 1) < 1e-6);
    RC_ASSERT(stroke.ramps.back().end_velocity == 0.0);
}

/// The exact lag, fed with the car's mean speed and acceleration over short steps.
struct ExactHeat {
    void step(BareLift& rig, double rated) {
        const double x = rig.car.position();
        const double v = rig.car.velocity();
        rig.wait(10ms);
        const double duty =
            std::abs(rig.car.position() - x) / 0.01 / 2.5 + std::abs(rig.car.velocity() - v) / 0.01;
        rise += (rated * duty - rise) * -std::expm1(-0.01 / 600);
    }

    double rise = 0;
};

TEST(MotorHeat, FollowsSpeedAndAccelerationWithinAQuantum) {
    BareLift rig{office()};
    rig.place(20);
    ExactHeat exact;
    double peak = 0;
    for (int leg = 0; leg < 24; ++leg) {
        const bool failed = leg >= 8 && leg < 16;
        rig.car.fail_fan(failed);
        rig.drive(leg % 2 == 0 ? Speed::fast : Speed::stop, leg % 4 == 0 ? up : down);
        for (int i = 0; i < 500; ++i) {
            exact.step(rig, failed ? 180 : 60);
            ASSERT_NEAR(rig.car.motor_rise(), exact.rise, 0.01);
            peak = std::max(peak, exact.rise);
        }
    }
    EXPECT_GT(peak, 10);
    EXPECT_NEAR(rig.car.motor_record().value().peak_rise, peak, 0.01);
}

/// The office's drive, with room to cruise for an hour.
Building endless_office() {
    Building building = office();
    building.layout.floor_height_mm = 1'000'000;
    return building;
}

TEST(MotorHeat, HoldsACarWithAFailedFanToSlowAndRecoversAtTheClosedFormsTimes) {
    BareLift rig{endless_office()};
    rig.car.fail_fan(true);
    rig.car.force_velocity(2.5);
    rig.drive(Speed::fast, up);
    rig.car.force_velocity(std::nullopt);

    // A quantum is 0.06 s of the rise at 80 K, and 0.14 s of the fall at 60 K.
    const double held = 600 * std::log(180.0 / (180 - 80));
    rig.until(sim::after(0s, held - 0.06));
    EXPECT_FALSE(rig.car.overheated());
    EXPECT_EQ(rig.car.velocity(), 2.5);
    rig.wait(120ms);
    EXPECT_TRUE(rig.car.overheated());

    // Braking to Slow is symmetric about its middle, so to first order it heats as its mean does.
    const double braking = 2.25 + 1 / 1.5;
    const double tends_to = 180 * (1.375 / 2.5 + 2.25 / braking);
    const double at_slow = tends_to + (80 - tends_to) * std::exp(-braking / 600);
    const double recovered = held + braking + 600 * std::log((at_slow - 18) / (60 - 18));
    rig.until(sim::after(0s, recovered - 0.2));
    EXPECT_TRUE(rig.car.overheated());
    EXPECT_EQ(rig.car.velocity(), 0.25);
    rig.wait(5s);
    EXPECT_FALSE(rig.car.overheated());
    EXPECT_EQ(rig.car.velocity(), 2.5);

    const MotorRecord record = rig.car.motor_record().value();
    ASSERT_EQ(record.holds.size(), 1U);
    EXPECT_NEAR(sim::seconds(record.holds[0].held), held, 0.06);
    EXPECT_NEAR(sim::seconds(record.holds[0].recovered), recovered, 0.2);
    EXPECT_NEAR(record.peak_rise, at_slow, 0.03);
}

TEST(MotorHeat, NeverHoldsACruisingCarWhoseFanWorks) {
    BareLift rig{endless_office()};
    rig.drive(Speed::fast, up);
    rig.until(1h);
    EXPECT_NEAR(rig.car.motor_rise(), 60 * (1 - std::exp(-6)), 0.02);
    EXPECT_THAT(rig.car.motor_record().value().holds, testing::IsEmpty());
}

TEST(MotorHeat, KeepsTheFirstHundredHoldsAndCountsTheRest) {
    Building building = endless_office();
    building.motor.time_constant = 10s;
    building.motor.recover_at = 79.9;
    BareLift rig{building};
    rig.car.force_velocity(5);
    rig.until(10s);
    for (int i = 0; i < 105; ++i) {
        rig.car.force_velocity(5);
        while (!rig.car.overheated()) rig.wait(10ms);
        rig.car.force_velocity(0);
        while (rig.car.overheated()) rig.wait(10ms);
    }
    const MotorRecord record = rig.car.motor_record().value();
    EXPECT_EQ(record.holds.size(), 100U);
    EXPECT_EQ(record.holds_omitted, 5U);
    EXPECT_LT(record.holds.back().recovered - record.holds.back().held, 100ms);
}

TEST(MotorHeat, IsAbsentFromTheCourseBuilding) {
    BareLift rig{course()};
    rig.car.fail_fan(true);
    rig.drive(Speed::slow, up);
    rig.until(60s);
    EXPECT_EQ(rig.car.motor_rise(), 0);
    EXPECT_FALSE(rig.car.motor_record());
}

}  // namespace
}  // namespace liftbench::plant::buffer_tests
