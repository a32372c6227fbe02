#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include <gtest/gtest.h>

#include <liftbench/bench/replay/recorded_event.hpp>
#include <liftbench/bench/replay/start_estimate.hpp>
#include <liftbench/bench/replay/track.hpp>
#include <liftbench/can_db/core/messages.hpp>

namespace liftbench::bench::replay {
namespace {

using Kind = Difference::Kind;
using Outputs = std::vector<Track::Output>;

constexpr Track::Rules real_wire{.tolerance = 120ms};
constexpr Track::Rules real_message{.tolerance = 120ms, .on_bus = true, .may_skip = true};

BusFrame byte_frame(int value) {
    return BusFrame::from({FrameId::extended(0xA00), 1, {static_cast<std::uint8_t>(value)}});
}

Track::Output change(Time time, int value) { return {byte_frame(value), time, time}; }

Outputs every(Duration period, Time from, Time until, const std::function<BusFrame(Time)>& value) {
    Outputs outputs;
    for (Time time = from; time < until; time += period)
        outputs.push_back({.value = value(time), .time = time, .replaceable = true});
    return outputs;
}

Outputs every(Duration period, Time from, Time until) {
    return every(period, from, until, [](Time) { return byte_frame(0); });
}

/// Feeds both sides by the millisecond. The bus is free unless `blocked` says otherwise.
std::optional<Difference> compare(
    const Track::Rules& rules, const Outputs& recorded, const Outputs& replayed, Time end,
    const std::function<bool(Time)>& blocked = [](Time) { return false; },
    std::size_t* largest = nullptr) {
    Track track{rules, Time{0}};
    auto one = recorded.begin();
    auto other = replayed.begin();
    for (Time now{0}; now < end; now += 1ms) {
        for (; other != replayed.end() && other->time <= now; ++other) track.replayed(*other);
        for (; one != recorded.end() && one->time <= now; ++one) track.recorded(*one, one->time);
        if (!blocked(now)) track.chance(now, now + 1ms);
        if (now % 100ms != 0ms) continue;
        if (std::optional<Difference> found = track.judge(now - 2s)) return found;
        if (largest != nullptr) *largest = std::max(*largest, track.size());
    }
    return track.close(end - rules.tolerance, end - rules.tolerance);
}

TEST(ReplayTrack, AChangeMayBeEarlyOrLateByTheToleranceAndNoMore) {
    const auto shifted = [](Duration by) {
        return compare(real_wire, {change(1s, 1), change(3s, 2)},
                       {change(1s, 1), change(3s + by, 2)}, 9s);
    };
    EXPECT_FALSE(shifted(120ms));
    EXPECT_FALSE(shifted(-120ms));
    const Difference late = shifted(121ms).value();
    EXPECT_EQ(std::tuple(late.kind, late.time, late.by), std::tuple(Kind::late, 3s, 121ms));
    EXPECT_EQ(std::pair(late.recorded, late.replayed),
              std::pair(std::optional{byte_frame(2)}, std::optional{byte_frame(1)}));
    const Difference early = shifted(-121ms).value();
    EXPECT_EQ(std::tuple(early.kind, early.time, early.by), std::tuple(Kind::early, 2879ms, 121ms));
}

TEST(ReplayTrack, FindsAWrongValueAndAPulseHoweverShort) {
    const Outputs plain{change(1s, 1), change(3s, 2)};
    EXPECT_EQ(compare(real_wire, plain, {change(1s, 1), change(3s, 3)}, 9s)->kind, Kind::value);
    const Outputs pulse{change(1s, 1), change(2s, 3), change(2001ms, 1), change(3s, 2)};
    EXPECT_EQ(compare(real_wire, plain, pulse, 9s)->time, 2s);
    EXPECT_EQ(compare(real_wire, pulse, plain, 9s)->time, 2s);
    const Outputs bounce{change(1s, 1), change(3s, 2), change(3010ms, 1), change(3020ms, 2)};
    EXPECT_EQ(compare(real_wire, plain, bounce, 9s)->kind, Kind::extra);
    EXPECT_EQ(compare(real_wire, bounce, plain, 9s)->kind, Kind::missing);
}

TEST(ReplayTrack, AValueAtStartUpCountsOnlyIfItLasts) {
    Track::Output first = change(0s, 0);
    first.tentative = true;
    EXPECT_FALSE(compare(real_wire, {change(1ms, 1)}, {first, change(1ms, 1)}, 9s));
    EXPECT_EQ(compare(real_wire, {change(1s, 1)}, {first, change(1s, 1)}, 9s)->time, 0s);
}

TEST(ReplayTrack, APeriodicMessageMayHaveAnyPhaseButNotStopOrChangeItsPeriod) {
    const Outputs recorded = every(50ms, 0s, 20s);
    EXPECT_FALSE(compare(real_message, recorded, every(50ms, 37ms, 20s), 20s));
    const Difference stopped = compare(real_message, recorded, every(50ms, 0s, 5s), 20s).value();
    EXPECT_EQ(stopped.kind, Kind::missing);
    EXPECT_LE(stopped.time, 5200ms);
    EXPECT_EQ(compare(real_message, recorded, every(52ms, 0s, 20s), 20s)->kind, Kind::missing);
    EXPECT_EQ(compare(real_message, recorded, every(48ms, 0s, 20s), 20s)->kind, Kind::extra);
    EXPECT_EQ(compare(real_message, every(50ms, 0s, 5s), recorded, 20s)->kind, Kind::extra);
}

TEST(ReplayTrack, ARealClockMayDriftForEverInBoundedMemory) {
    std::size_t largest = 0;
    EXPECT_FALSE(compare(
        real_message, every(50'050us, 0s, 300s), every(50ms, 0s, 300s), 300s,
        [](Time) { return false; }, &largest));
    EXPECT_LT(largest, 150U);
}

TEST(ReplayTrack, AFrameMayWaitOrBeReplacedOnlyWhileTheBusIsTaken) {
    constexpr Track::Rules exact{.on_bus = true};
    Outputs recorded = every(50ms, 0s, 1s);
    recorded.push_back(change(2020ms, 0));
    for (const Track::Output& each : every(50ms, 2050ms, 5s)) recorded.push_back(each);
    const Outputs replayed = every(50ms, 0s, 5s);
    EXPECT_FALSE(compare(exact, recorded, replayed, 5s,
                         [](Time now) { return now >= 990ms && now <= 2020ms; }));
    const Difference found = compare(exact, recorded, replayed, 5s).value();
    EXPECT_EQ(std::pair(found.kind, found.time), std::pair(Kind::extra, Time{1s}));
}

TEST(ReplayTrack, ASpeedMayBeSampledAtOtherInstantsButMustSettleAtTheSameValue) {
    Track::Rules rules = real_message;
    rules.sampled = {[](const Frame& frame) { return int{decode<DriveSpeed>(frame).speed_mm_s}; },
                     21};
    const auto ramp_to = [](int top) {
        return [top](Time time) {
            const auto mm_s = static_cast<std::uint16_t>(std::min<Time::rep>(time / 1ms, top));
            return BusFrame::from(msg::drive_speed().frame({mm_s, Direction::up}));
        };
    };
    const Outputs recorded = every(20ms, 0s, 5s, ramp_to(1000));
    EXPECT_FALSE(compare(rules, recorded, every(20ms, 7ms, 5s, ramp_to(1000)), 5s));
    EXPECT_EQ(compare(rules, recorded, every(20ms, 7ms, 5s, ramp_to(999)), 5s)->kind, Kind::value);
}

TEST(ReplayTrack, OfNodeStatusOnlyTheStateAndTheResetCauseCount) {
    Track::Rules rules = real_message;
    rules.is_node_status = true;
    const auto status = [](NodeStatus value) {
        return Outputs{{BusFrame::from(msg::node_status(3).frame(value)), 1s, 1s}};
    };
    EXPECT_FALSE(compare(rules, status({}), status({.tx_errors = 8, .firmware = 9}), 5s));
    EXPECT_TRUE(compare(rules, status({}), status({.state = NodeState::fault}), 5s));
    EXPECT_TRUE(compare(rules, status({}), status({.reset_cause = ResetCause::pin}), 5s));
}

TEST(ReplayBootClues, TheFrameThatWaitedLeastGivesTheStart) {
    StartEstimate hints{1s};
    hints.first_output(1020ms, 1030ms);
    EXPECT_EQ(hints.estimate(), 1030ms);
    hints.periodic_frame(1075ms, 1078ms, 50ms);
    hints.periodic_frame(1126ms, 1126ms, 50ms);
    hints.periodic_frame(1175ms, 1221ms, 50ms);  // it waited too long to tell
    hints.periodic_frame(1215ms, 1215ms, 50ms);  // of another phase
    EXPECT_EQ(hints.estimate(), 1026ms);
}

TEST(ReplayBootClues, AProcessMayHaveStartedBeforeTheBenchListened) {
    StartEstimate hints{0s};
    hints.first_output(earliest_event, 1ms);
    hints.periodic_frame(6ms, 6ms, 20ms);
    hints.periodic_frame(466ms, 467ms, 500ms);
    EXPECT_EQ(hints.estimate(), -34ms);
}

}  // namespace
}  // namespace liftbench::bench::replay
