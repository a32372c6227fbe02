#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <liftbench/plant/sim/channels/watcher.hpp>

#include "monitors/harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using plant::Whereabouts;
using testing::ElementsAre;

/// A reader that joins a run by a channel's name, and looks only when the run is over.
template <typename T>
struct Tap {
    void join(Rig& rig, std::string_view name) {
        token.emplace(
            rig.channels(), name,
            sim::ReadOptions{.arity = sim::Arity::zero_or_more, .reading = sim::Reading::in_order});
    }
    std::vector<sim::Sample<T>> all() {
        std::vector<sim::Sample<T>> samples;
        while (const auto sample = token.value().read()) samples.push_back(*sample);
        return samples;
    }

    std::optional<sim::ReadToken<T>> token;
};

TEST(LiftChannels, HaveTheirNames) {
    LiftRun spec = reference_spec();
    spec.duration = 1ms;
    std::vector<std::string> names;
    spec.script = [&](Rig& rig) { names = rig.channels().names(); };
    run(spec);
    EXPECT_THAT(names, testing::IsSupersetOf({"car/motion", "lift/changes", "lift/presses",
                                              "lift/safety", "passengers", "violations"}));
}

TEST(LiftChannels, CarryTheCarsMotionAsAStreamThatGivesItsPlaceAtAnyTime) {
    Script script;
    Tap<sim::Segment> motion;
    script.at(0s, [&](Rig& rig) { motion.join(rig, plant::motion_channel); });
    const Time stop = script.travel(1s, 10);
    std::map<Time, double> places;
    for (Time time = 0s; time < stop + 1s; time += 137ms) {
        script.at(time, [&, time](Rig& rig) { places[time] = lift_of(rig).car().position(); });
    }
    script.run(stop + 1s);

    Time reached{0};
    for (const auto& [segment, span, entry] : motion.all()) {
        ASSERT_EQ(span.start, reached);
        reached = span.end;
        for (auto at = places.lower_bound(span.start); at != places.lower_bound(span.end); ++at) {
            EXPECT_NEAR(segment.value(at->first), at->second, 1e-9);
        }
    }
    EXPECT_EQ(reached, never);
    EXPECT_NEAR(places.rbegin()->second, 10, 0.1);
}

TEST(LiftChannels, CarryPressesAndChangesAsEventsWithTheirValues) {
    Script script;
    Tap<plant::Press> presses;
    Tap<plant::LiftChange> changes;
    script.at(0s, [&](Rig& rig) {
        presses.join(rig, plant::press_channel);
        changes.join(rig, plant::change_channel);
    });
    script.call(1s, up_button(front(3)));
    script.load(2s, 150);
    script.run(3s);

    const auto pressed = presses.all();
    ASSERT_EQ(pressed.size(), 2U);
    EXPECT_EQ(pressed[0].span, (sim::TimeSpan{1s, 1s}));
    EXPECT_EQ(pressed[0].value.button, up_button(front(3)));
    EXPECT_TRUE(pressed[0].value.down);
    EXPECT_FALSE(pressed[1].value.down);
    const auto changed = changes.all();
    ASSERT_EQ(changed.size(), 2U);
    EXPECT_EQ(std::get<plant::change::Lamp>(changed[0].value).lit, true);
    EXPECT_EQ(std::get<plant::change::Load>(changed[1].value).pounds, 150);
}

TEST(LiftChannels, CarryASafetyTripAndTheViolationThatTheResultHolds) {
    Script script;
    Tap<plant::SafetyTrip> trips;
    Tap<Violation> violations;
    script.at(0s, [&](Rig& rig) {
        trips.join(rig, plant::safety_channel);
        violations.join(rig, violation_channel);
    });
    script.force(1s, 9);
    const Result result = script.run(5s);

    EXPECT_EQ(trips.all().at(0).value.monitor, "overspeed");
    const auto found = violations.all();
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].span.start, 1s);
    EXPECT_EQ(found[0].value.detail, result.violations.at(0).detail);
}

TEST(LiftChannels, HaveAnEntryForEachPassengerWhileInTheBuilding) {
    LiftRun spec = reference_spec();
    spec.trips = {{0s, front(1), front(3)}, {60s, front(3), front(4)}};
    Tap<plant::PassengerState> people;
    std::vector<std::string> entries;
    std::optional<sim::ChannelWatcher> watcher;
    spec.script = [&](Rig& rig) {
        people.join(rig, plant::passenger_channel);
        watcher.emplace(rig.channels(), plant::passenger_channel,
                        [&](const sim::EntryChange& change) {
                            entries.push_back((change.added ? "+" : "-") + change.entry.label);
                        });
    };
    const Result result = run(spec);

    EXPECT_THAT(entries,
                ElementsAre("+passenger 1", "-passenger 1", "+passenger 2", "-passenger 2"));
    const auto steps = people.all();
    ASSERT_EQ(steps.size(), 6U);
    EXPECT_EQ(steps[3].span.start, 60s);
    EXPECT_EQ(steps[3].value.whereabouts, Whereabouts::waiting);
    EXPECT_EQ(steps[4].value.whereabouts, Whereabouts::in_car);
    EXPECT_EQ(steps[5].value.whereabouts, Whereabouts::finished);
    EXPECT_EQ(steps[5].value.landing, front(4));
    EXPECT_EQ(steps[5].value.elapsed, result.duration - 60s);
    EXPECT_DOUBLE_EQ(lift_part(result).passengers.mean_delivery_s,
                     sim::seconds(steps[2].value.elapsed + steps[5].value.elapsed) / 2);
}

}  // namespace
}  // namespace liftbench::bench
