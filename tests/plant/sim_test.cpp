#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <liftbench/plant/sim/polynomial.hpp>
#include <liftbench/plant/sim/random.hpp>
#include <liftbench/plant/sim/simulator.hpp>
#include <liftbench/plant/sim/speed_change.hpp>

namespace liftbench::sim {
namespace {

using namespace std::chrono_literals;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;

/// From `least` to `most`, both included, however small the test case is.
int pick(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

RC_GTEST_PROP(EventQueue, PopsByTimestampThenByInsertion, ()) {
    using Event = std::pair<int, int>;
    EventQueue<Event, int Event::*> queue{&Event::first};
    std::vector<Event> model;
    for (int step = 0; step < 80; ++step) {
        if (model.empty() || pick(0, 2) > 0) {
            model.emplace_back(pick(0, 5), step);
            queue.push(model.back());
        } else {
            const auto earliest = std::ranges::min_element(model);
            const Event popped = queue.pop();
            RC_ASSERT(popped.second == earliest->second);
            model.erase(earliest);
        }
        RC_ASSERT(queue.size() == model.size());
    }
}

class Alarms : public testing::Test {
protected:
    Alarm& alarm(char name, Phase phase = Phase::plant, std::uint16_t source = 0) {
        return *alarms_.emplace_back(
            std::make_unique<Alarm>(simulator_, phase, [this, name] { fired_ += name; }, source));
    }

    Simulator simulator_;
    std::vector<std::unique_ptr<Alarm>> alarms_;
    std::string fired_;
};

TEST_F(Alarms, FireByTimeThenPhaseThenSourceThenInsertion) {
    alarm('i').set(1s + 1ns);
    alarm('h', Phase::monitors).set(1s);
    alarm('g', Phase::arbitration).set(1s);
    alarm('f', Phase::nodes, 65535).set(1s);
    alarm('d', Phase::nodes, 1).set(1s);
    alarm('e', Phase::nodes, 1).set(1s);
    alarm('c', Phase::delivery).set(1s);
    alarm('b', Phase::plant, 7).set(1s);
    alarm('a', Phase::monitors).set(1s - 1ns);
    simulator_.run_until(never);
    EXPECT_EQ(fired_, "abcdefghi");
    EXPECT_EQ(simulator_.now(), 1s + 1ns);
}

TEST_F(Alarms, FireUpToAndIncludingTheLimit) {
    alarm('a').set(1s);
    alarm('b').set(3s);
    simulator_.run_until(1s);
    EXPECT_EQ(fired_, "a");
    simulator_.run_until(2s);
    simulator_.run_until(1s);
    EXPECT_EQ(simulator_.now(), 2s);
    EXPECT_EQ(simulator_.next_due(), 3s);
}

TEST_F(Alarms, FireOnlyAtTheirLatestSetting) {
    Alarm& moved = alarm('m');
    Alarm& cancelled = alarm('c');
    moved.set(1s);
    moved.set(4s);
    moved.set_no_later_than(3s);
    moved.set_no_later_than(5s);
    cancelled.set(1s);
    cancelled.cancel();
    simulator_.run_until(never);
    EXPECT_EQ(fired_, "m");
    EXPECT_EQ(simulator_.now(), 3s);
    EXPECT_FALSE(moved.pending());
}

TEST_F(Alarms, DoNotInheritTheSettingOfADestroyedOne) {
    alarm('a').set(1s);
    alarms_.clear();
    alarm('b').set(2s);
    EXPECT_EQ(simulator_.next_due(), 2s);
    simulator_.run_until(never);
    EXPECT_EQ(fired_, "b");
}

TEST_F(Alarms, CanBeSetForNowButNotForThePast) {
    simulator_.run_until(1s);
    EXPECT_THROW(alarm('a').set(1s - 1ns), ScheduledInThePast);
    alarm('b').set(1s);
    simulator_.run_until(1s);
    EXPECT_EQ(fired_, "b");
}

TEST_F(Alarms, AreNotDueAfterAnEndlessDelay) {
    simulator_.run_until(1s);
    alarm('a').set_after(never);
    EXPECT_EQ(simulator_.next_due(), never);
}

TEST_F(Alarms, DoNotFireAfterAStop) {
    Alarm stopper{simulator_, Phase::plant, [this] { simulator_.stop(); }};
    stopper.set(1s);
    alarm('a').set(1s);
    simulator_.run_until(5s);
    EXPECT_EQ(fired_, "");
    EXPECT_EQ(simulator_.now(), 1s);
}

TEST(Polynomial, FindsNoSimpleAndRepeatedRoots) {
    EXPECT_THAT((Polynomial{{3}}.roots(3)), IsEmpty());
    EXPECT_THAT((Polynomial{{1, 0, 1}}.roots()), IsEmpty());
    EXPECT_THAT((Polynomial{{1, 2}}.roots(5)), ElementsAre(2));
    EXPECT_THAT((Polynomial{{1, -2, 1}}.roots()), ElementsAre(1));
    EXPECT_THAT((Polynomial{{0, 0, 0, 1}}.roots()), ElementsAre(0));
    EXPECT_THAT((Polynomial{{0, 0, 0, 1}}.roots(-8)), ElementsAre(-2));
    EXPECT_THAT((Polynomial{{2, -3, 0, 1}}.roots()), ElementsAre(-2, 1));
}

TEST(Polynomial, KeepsASmallRootBesideALargeOne) {
    EXPECT_THAT((Polynomial{{1, -1e9, 1}}.roots()),
                ElementsAre(DoubleNear(1e-9, 1e-22), DoubleNear(1e9, 1e-3)));
}

/// A polynomial that equals `level` at each of up to three `roots`.
Polynomial through(const std::vector<double>& roots, double scale, double level) {
    Polynomial p{{scale}};
    for (const double r : roots) {
        p = {{-r * p.c[0], p.c[0] - r * p.c[1], p.c[1] - r * p.c[2], p.c[2] - r * p.c[3]}};
    }
    p.c[0] += level;
    return p;
}

std::vector<double> any_roots() {
    std::vector<double> roots{pick(-300, 300) / 100.0};
    for (int more = pick(0, 2); more > 0; --more) {
        roots.push_back(roots.back() + pick(5, 300) / 100.0);
    }
    return roots;
}

double any_scale() { return pick(1, 50) / (pick(0, 1) == 0 ? 10.0 : -10.0); }

RC_GTEST_PROP(Polynomial, FindsTheRootsThatItWasBuiltFrom, ()) {
    const std::vector<double> roots = any_roots();
    const double level = pick(-50, 50);
    const std::vector<double> found = through(roots, any_scale(), level).roots(level);
    RC_ASSERT(found.size() == roots.size());
    for (std::size_t i = 0; i < roots.size(); ++i) RC_ASSERT(std::abs(found[i] - roots[i]) < 1e-9);
}

RC_GTEST_PROP(Segment, CrossesAtItsFirstRootOfThatDirection, ()) {
    const std::vector<double> roots = any_roots();
    const double level = pick(-50, 50);
    const Segment segment{pick(0, 1000) * 1s, through(roots, any_scale(), level)};
    const Time from = segment.start + pick(0, 200) * 10ms + 5ms;
    for (const Crossing way : {Crossing::rising, Crossing::falling}) {
        const double sign = way == Crossing::rising ? 1 : -1;
        const auto root = std::ranges::find_if(roots, [&](double r) {
            return r > seconds(from - segment.start) &&
                   sign * segment.polynomial.derivative()(r) > 0;
        });
        const Time time = segment.crossing(level, way, from);
        RC_ASSERT((time == never) == (root == roots.end()));
        if (time == never) continue;
        RC_ASSERT(std::abs(seconds(time - segment.start) - *root) < 3e-9);
        RC_ASSERT(sign * (segment.value(time) - level) > 0);
    }
}

TEST(Segment, CrossesALevelThatItStartsOnAtOnce) {
    const Segment segment = Segment::motion(1s, 5, 0.25);
    EXPECT_EQ(segment.crossing(5, Crossing::rising, 1s), 1s + 1ns);
    EXPECT_EQ(segment.crossing(5, Crossing::rising, 1s + 1ns), never);
    EXPECT_EQ(segment.crossing(5, Crossing::falling, 1s), never);
}

TEST(Segment, OnlyFallsFromALevelThatItTouchesFromBelow) {
    const Segment segment = Segment::motion(0s, 0, 1, -1);
    EXPECT_EQ(segment.crossing(0.5, Crossing::rising, 0s), never);
    EXPECT_NEAR(seconds(segment.crossing(0.5, Crossing::falling, 0s)), 1, 1e-7);
}

TEST(Segment, TellsApartCrossingsWithinOneMillisecond) {
    for (const double gap : {0.0001, 0.0003, 0.0008}) {
        const Segment dip{0s, through({0.01, 0.01 + gap}, 1, 0)};
        EXPECT_NEAR(seconds(dip.crossing(0, Crossing::falling, 0s)), 0.01, 3e-9);
        EXPECT_NEAR(seconds(dip.crossing(0, Crossing::rising, 0s)), 0.01 + gap, 3e-9);
    }
}

double distance(double velocity, const std::vector<Ramp>& ramps) {
    double metres = 0;
    for (const Ramp& ramp : ramps) {
        metres += Polynomial{{0, velocity, ramp.acceleration / 2, ramp.jerk / 6}}(ramp.seconds);
        velocity = ramp.end_velocity;
    }
    return metres;
}

TEST(SpeedChange, StopsInTheDistanceOfTheClosedForm) {
    // v²/2a + va/2j; then v sqrt(v/j), where the acceleration stays below its limit; then v²/2a.
    EXPECT_NEAR(distance(1.6, plan_speed_change(1.6, 0, 0, {1, 1.5})), 1.813333333, 1e-9);
    EXPECT_NEAR(distance(0.24, plan_speed_change(0.24, 0, 0, {1, 1.5})), 0.096, 1e-9);
    EXPECT_NEAR(distance(5, plan_speed_change(5, 0, 0, {1, 0})), 12.5, 1e-9);
}

TEST(SpeedChange, TakesNoTimeAtASteadyTarget) {
    EXPECT_THAT(plan_speed_change(2, 0, 2, {1, 1.5}), IsEmpty());
    EXPECT_THAT(plan_speed_change(2, 0, 2, {1, 0}), IsEmpty());
}

RC_GTEST_PROP(SpeedChange, ReachesItsTargetSmoothlyWithinTheLimits, ()) {
    constexpr double rounding = 1e-7;
    const MotionLimits limits{pick(5, 20) / 10.0, pick(5, 30) / 10.0};
    double velocity = pick(-300, 300) / 100.0;
    double acceleration = limits.acceleration * pick(-10, 10) / 10;
    const double target = velocity + pick(-30, 30) / (pick(0, 1) == 0 ? 10.0 : 100.0);
    for (const Ramp& ramp : plan_speed_change(velocity, acceleration, target, limits)) {
        RC_ASSERT(ramp.seconds > 0);
        RC_ASSERT(std::abs(ramp.jerk) <= limits.jerk);
        RC_ASSERT(std::abs(ramp.acceleration - acceleration) < rounding);
        velocity += (acceleration + ramp.jerk * ramp.seconds / 2) * ramp.seconds;
        acceleration += ramp.jerk * ramp.seconds;
        RC_ASSERT(std::abs(acceleration) < limits.acceleration + rounding);
        RC_ASSERT(acceleration * ramp.acceleration > -rounding);
        RC_ASSERT(std::abs(velocity - ramp.end_velocity) < rounding);
    }
    RC_ASSERT(std::abs(velocity - target) < rounding);
    RC_ASSERT(std::abs(acceleration) < rounding);
}

std::vector<std::int64_t> draws(std::uint32_t seed, std::string_view name) {
    RandomStream stream{seed, name};
    std::vector<std::int64_t> values(8);
    std::ranges::generate(values, [&] { return stream.between(0, 1'000'000); });
    return values;
}

TEST(RandomStream, DependsOnItsSeedAndNameAlone) {
    EXPECT_EQ(draws(1, "passengers"), draws(1, "passengers"));
    EXPECT_NE(draws(1, "passengers"), draws(2, "passengers"));
    EXPECT_NE(draws(1, "passengers"), draws(1, "cable slip"));
    EXPECT_NE(draws(1, "ab"), draws(1, "ba"));
}

TEST(RandomStream, IncludesBothEndsOfARange) {
    RandomStream stream{1, "range"};
    std::set<std::int64_t> seen;
    for (int i = 0; i < 100; ++i) {
        seen.insert(stream.between(3, 5));
        EXPECT_FALSE(stream.chance(0));
        EXPECT_TRUE(stream.chance(1));
    }
    EXPECT_THAT(seen, ElementsAre(3, 4, 5));
}

}  // namespace
}  // namespace liftbench::sim
