#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <liftbench/plant/sim/simulator.hpp>

#include "support/pick.hpp"

namespace liftbench::sim {
namespace {

using namespace std::chrono_literals;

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

RC_GTEST_PROP(Simulator, FiresAlarmsAsAListSortedByTimeRankAndSettingWould, ()) {
    using Setting = std::tuple<Time::rep, int, int>;
    constexpr int count = 24;
    Simulator simulator;
    std::map<int, Setting> model;
    std::vector<std::unique_ptr<Alarm>> alarms;
    int settings = 0;
    const auto move_some = [&] {
        for (int moves = settings < 150 ? pick(0, 4) : 0; moves > 0; --moves) {
            const int id = pick(0, count - 1);
            const Time time = pick(0, 5) == 0 ? never : simulator.now() + Duration{pick(0, 6)};
            Alarm& alarm = *alarms[static_cast<std::size_t>(id)];
            if (time != alarm.due()) model[id] = {time.count(), id % 3, ++settings};
            if (time == never) model.erase(id);
            alarm.set(time);
        }
    };
    const auto fire = [&](int id) {
        RC_ASSERT(model.contains(id));
        for (const auto& [other, setting] : model) RC_ASSERT(model[id] <= setting);
        RC_ASSERT(simulator.now().count() == std::get<0>(model[id]));
        model.erase(id);
        move_some();
    };
    alarms.reserve(count);
    for (int id = 0; id < count; ++id) {
        alarms.push_back(std::make_unique<Alarm>(
            simulator, Phase::nodes, [&, id] { fire(id); }, static_cast<std::uint16_t>(id % 3)));
    }
    for (int i = 0; i < 8; ++i) move_some();
    simulator.run_until(never);
    RC_ASSERT(model.empty());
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

}  // namespace
}  // namespace liftbench::sim
