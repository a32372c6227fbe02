// The rules that watch people, nodes and the bus, and the reference firmware with one thing
// changed.

#include <liftbench/bench/monitors/node_health.hpp>
#include <liftbench/bench/nodes/builtin_node.hpp>

#include "harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Someone in the car wants the back of floor 2. Their lamp is lit, so they only wait.
struct AllDelivered : Scripted {
    AllDelivered() {
        spec().trips = {{0s, front(1), back(2), true}};
        lamp(0s, car_button(back(2)), true);
    }

    void deliver(Time start) {
        press(start, car_button(back(2)));
        const Time stopped = travel(start, 5);
        indicator(stopped, 2);
        door(stopped, DoorCommand::open, Hallway::back);
        lamp(stopped + 200ms, car_button(back(2)), false);
    }
};

TEST_F(AllDelivered, TripsWhenNobodyIsDeliveredFor300Seconds) {
    const Result result = run(400s);
    EXPECT_THAT(result, trips("all-delivered", 300s, "passenger 1"));
    EXPECT_EQ(result.duration, 300s);
    EXPECT_THAT(lift_part(result).stranded, ElementsAre(HasSubstr("in the car")));
}

TEST_F(AllDelivered, ToleratesADeliveryJustBeforeThat) {
    deliver(291s);
    const Result result = run(400s);
    EXPECT_THAT(result, passes());
    EXPECT_EQ(lift_part(result).passengers.delivered, 1U);
}

TEST_F(AllDelivered, ToleratesALongTimeWithNobodyWaiting) {
    deliver(0s);
    spec().trips.push_back({320s, front(3), front(1)});
    const Result result = run(319s);
    EXPECT_THAT(result.violations, testing::IsEmpty());
    EXPECT_THAT(result.reason, testing::HasSubstr("has not come yet"));
}

TEST_F(AllDelivered, TripsWhenTheRunEndsFirst) {
    deliver(0s);
    EXPECT_THAT(run(5s), trips("all-delivered", 5s, "duration"));
}

TEST_F(AllDelivered, TripsWhenAWrongIndicatorLetsSomeoneOutAtAnotherLanding) {
    indicator(0s, 2);
    open(0s, back(1));
    lantern(0s, Direction::up, true);
    const Result result = run(10s);
    EXPECT_THAT(result, trips_first("indicator", 75ms, 85ms));
    ASSERT_EQ(result.violations.size(), 2U) << result;
    EXPECT_EQ(result.violations[1].monitor, "all-delivered");
    EXPECT_EQ(result.violations[1].time, result.duration);
    EXPECT_EQ(lift_part(result).passengers.delivered, 0U);
}

struct NodeHealth : Scripted {
    void status(Time time, NodeState state, ResetCause cause = ResetCause::power) {
        send(time, "drive", msg::node_status(1).frame({state, cause}));
    }
};

TEST_F(NodeHealth, TripsWhenARunningNodeStartsAgain) {
    status(100ms, NodeState::running);
    status(600ms, NodeState::starting);
    EXPECT_THAT(run(1s), trips("node-health", 600ms, "drive"));
}

TEST_F(NodeHealth, TripsWhenOnlyTheCauseShowsTheReset) {
    status(100ms, NodeState::running);
    status(600ms, NodeState::running, ResetCause::software);
    EXPECT_THAT(run(1s), trips("node-health", 600ms, "SOFTWARE"));
}

TEST_F(NodeHealth, TripsWhenTheWatchdogBitesDuringTheStart) {
    status(100ms, NodeState::starting);
    status(600ms, NodeState::starting, ResetCause::watchdog);
    EXPECT_THAT(run(1s), trips("node-health", 600ms, "WATCHDOG"));
}

TEST_F(NodeHealth, TripsWhenANodeReportsAFault) {
    status(100ms, NodeState::fault);
    status(600ms, NodeState::fault);
    EXPECT_THAT(run(1s), trips("node-health", 100ms, "FAULT"));
}

TEST_F(NodeHealth, ToleratesAStartThroughTheBootloader) {
    status(100ms, NodeState::bootloader);
    status(300ms, NodeState::starting, ResetCause::software);
    status(600ms, NodeState::running, ResetCause::software);
    EXPECT_THAT(run(1s), passes());
}

TEST_F(NodeHealth, ToleratesTheBenchsResetEvenWithAStatusOnTheWire) {
    status(110ms, NodeState::running);
    status(610ms, NodeState::running);
    reset(610100us, "drive");
    status(620ms, NodeState::starting, ResetCause::pin);
    status(900ms, NodeState::running, ResetCause::pin);
    EXPECT_THAT(run(1s), passes());
}

TEST_F(NodeHealth, TripsWhenANodeResetsItselfAfterTheBenchsReset) {
    reset(100ms, "drive");
    status(200ms, NodeState::starting, ResetCause::pin);
    status(400ms, NodeState::running, ResetCause::pin);
    status(600ms, NodeState::starting, ResetCause::pin);
    EXPECT_THAT(run(1s), trips("node-health", 600ms));
}

/// A rig whose drive node can die, as only one outside the bench process does.
struct NodeHealthOutside : testing::Test, Node {
    NodeHealthOutside() { rig.mount(0, *this); }

    Endpoint& endpoint(BusIndex bus) override { return builtin.endpoint(bus); }
    WireLink& wire_link() override { return builtin.wire_link(); }
    void power_on(ResetCause /*cause*/) override {}
    void power_off() override {}
    Health health() const override { return {.failure = failure}; }

    std::optional<NodeFailure> failure;
    std::vector<std::string> deaths;
    LiftRun spec = reference_spec();
    Rig rig{spec};
    std::vector<std::unique_ptr<BuiltinNode>> nodes = mount_builtin_nodes(rig);
    Node& builtin = rig.node(0);
    Findings& findings = rig.findings();
    NodeHealthRule rule{rig, [this](const std::string& node) { deaths.push_back(node); }};
};

TEST_F(NodeHealthOutside, TripsWhenANodeExitsAndOnlyOnce) {
    rule.check();
    EXPECT_THAT(findings.violations(), IsEmpty());
    failure = {"exited with code 3"};
    rule.check();
    rule.check();
    ASSERT_EQ(findings.violations().size(), 1U);
    EXPECT_EQ(findings.violations()[0].monitor, "node-health");
    EXPECT_THAT(findings.violations()[0].detail, HasSubstr("exited with code 3"));
    EXPECT_THAT(deaths, ElementsAre("drive"));
}

TEST_F(NodeHealthOutside, TripsWhenAMotorRestsForWantOfARefresh) {
    rule.motor_rested(*rig.messages().find(msg::drive().wire().id), 250ms);
    ASSERT_EQ(findings.violations().size(), 1U);
    EXPECT_EQ(findings.violations()[0].monitor, "node-health");
    EXPECT_THAT(findings.violations()[0].detail, HasSubstr("Wire_Drive"));
    EXPECT_THAT(deaths, IsEmpty());
}

struct BusContract : Scripted {
    /// DesiredFloor every 50 ms, as declared, but for one gap that ends at 1.01 s.
    void leave_gap(Duration gap) {
        spec().bench.periods.push_back({desired.id, 50ms});
        for (Time time = 1010ms - gap; time > 0s; time -= 50ms) send(time, "dispatcher", desired);
        for (Time time = 1010ms; time < 2s; time += 50ms) send(time, "dispatcher", desired);
    }

    Frame desired = msg::desired_floor().frame({});
};

TEST_F(BusContract, TripsWhenANodeSendsAnothersMessage) {
    send(1s, "hall", desired);
    EXPECT_THAT(run(2s), trips("bus-contract", 1s, "hall"));
}

TEST_F(BusContract, TripsWhenANodeSendsASensorsMessage) {
    send(1s, "car", msg::car_weight().frame(0));
    EXPECT_THAT(run(2s), trips("bus-contract", 1s, "the plant"));
}

TEST_F(BusContract, TripsWhenAnOptionalEchoHasTwoSenders) {
    send(500ms, "car", msg::car_lantern(Direction::up).frame(false));
    send(1s, "hall", msg::car_lantern(Direction::up).frame(false));
    EXPECT_THAT(run(2s), trips("bus-contract", 1s, "hall"));
}

TEST_F(BusContract, ToleratesUnknownIdsFromAnyone) {
    for (const char* node : {"car", "hall"}) {
        send(1s, node, {FrameId::standard(0x123), 8});
        send(1s, node, {FrameId::extended(0x18DA01F1), 3});
    }
    EXPECT_THAT(run(2s), passes());
}

TEST_F(BusContract, TripsWhenAFrameIsTooShort) {
    send(1s, "dispatcher", {desired.id, 2, {1, 0}});
    EXPECT_THAT(run(2s), trips("bus-contract", 1s, "2 bytes instead of 3"));
}

TEST_F(BusContract, TripsWhenAFrameIsPaddedToEightBytes) {
    send(500ms, "dispatcher", desired);
    send(1s, "dispatcher", {desired.id, 8, desired.data});
    EXPECT_THAT(run(2s), trips("bus-contract", 1s, "8 bytes"));
}

TEST_F(BusContract, TripsWhenAValueIsOutOfRangeEvenIfThatFrameIsDropped) {
    spec().drop_percent = 100;
    send(500ms, "dispatcher", desired);
    send(1s, "dispatcher", msg::desired_floor().frame({Floor{9}}));
    EXPECT_THAT(run(2s), trips("bus-contract", 1s, "floor = 9"));
}

TEST_F(BusContract, TripsWhenAWireIsOutOfRange) {
    write(1s, {msg::drive().wire().id, 2, {4, 0}});
    EXPECT_THAT(run(2s), trips("bus-contract", 1s, "speed = 4"));
}

TEST_F(BusContract, ToleratesTheEndsOfEachRange) {
    send(1s, "dispatcher", {desired.id, 3, {1, 0, 0}});
    send(1s, "dispatcher", {desired.id, 3, {8, 3, 2}});
    EXPECT_THAT(run(2s), passes());
}

// The bound of DesiredFloor is between 10 and 20 ms here.
TEST_F(BusContract, TripsWhenAGapExceedsOneAndAHalfPeriodsPlusTheBound) {
    leave_gap(96ms);
    EXPECT_THAT(run(2s), trips("bus-contract", 1010ms, "DesiredFloor"));
}

TEST_F(BusContract, ToleratesAGapJustWithinThatThoughFramesAreDropped) {
    spec().drop_percent = 100;
    leave_gap(85ms);
    EXPECT_THAT(run(2s), passes());
}

TEST_F(BusContract, ToleratesALongerGapFromANodeWithJitter) {
    spec().bench.nodes[node_index(spec(), "dispatcher")].jitter = 20ms;
    leave_gap(105ms);
    EXPECT_THAT(run(2s), passes());
}

TEST_F(BusContract, TripsWhenAMessageStopsForGood) {
    leave_gap(50ms);
    EXPECT_THAT(run(3s), trips("bus-contract", 2100ms, "DesiredFloor"));
}

TEST_F(BusContract, TripsWhenAMessageNeverComes) {
    spec().bench.periods.push_back({desired.id, 50ms});
    EXPECT_THAT(run(2s), trips("bus-contract", 1100ms, "DesiredFloor"));
}

TEST_F(BusContract, WarnsOfABitRateAtWhichAMessageCanMissItsPeriod) {
    LiftRun reference = reference_spec();
    reference.duration = 100ms;
    reference.bitrate = 200'000;
    EXPECT_THAT(bench::run(reference).warnings, IsEmpty());
    reference.bitrate = 125'000;
    EXPECT_THAT(bench::run(reference).warnings, ElementsAre(HasSubstr("Level")));
}

TEST(Findings, KeepsTheFirstOfEachMonitorAndCountsTheRest) {
    sim::Simulator simulator;
    sim::Channels channels;
    Findings findings{simulator, channels, [] { return 1s; }};
    for (std::size_t i = 0; i < Findings::kept_per_monitor + 3; ++i)
        findings.report("lantern", {}, "");
    findings.report("overspeed", {}, "");
    EXPECT_EQ(findings.violations().size(), Findings::kept_per_monitor + 1);
    EXPECT_EQ(findings.omitted(), 3U);
}

/// One person rides up a floor while another waits there to come down.
struct ChangedFirmware : testing::Test {
    ChangedFirmware() {
        spec.trips = {{0s, front(1), back(2)}, {3s, back(2), front(1)}};
        spec.duration = 90s;
    }

    /// Gives every frame of a type this first byte.
    static Sabotage::Filter forcing(Type type, std::uint8_t value) {
        return [=](Frame& frame, Time) {
            if (type_of(frame.id) == type) frame.data[0] = value;
            return true;
        };
    }

    LiftRun spec = reference_spec();
};

TEST_F(ChangedFirmware, FailsWhenTheDoorIsDeafToReversals) {
    tamper(spec, "door-front", {.hears = forcing(Type::door_reversal, 0)});
    spec.trips.clear();
    spec.duration = 10s;
    spec.script = [](Rig& rig) {
        lift_of(rig).panel().press(up_button(front(1)));
        rig.after(300ms, [&rig] { lift_of(rig).panel().release(up_button(front(1))); });
        rig.after(3s, [&rig] { lift_of(rig).door(Hallway::front).obstruct(30); });
    };
    EXPECT_THAT(run(spec), trips_first("reversal-ignored", 4s, 9s));
}

TEST_F(ChangedFirmware, FailsWhenTheLanternsNeverLight) {
    tamper(spec, "car", {.writes = forcing(Type::car_lantern, 0)});
    spec.duration = 8s;
    spec.trips[1].arrival = 0s;
    EXPECT_THAT(run(spec), trips_first("lantern", 2s, 2500ms, "no lantern"));
}

TEST_F(ChangedFirmware, FailsWhenTheDriveNeverSendsItsEcho) {
    tamper(spec, "drive",
           {.sends = [](Frame& frame, Time) { return type_of(frame.id) != Type::drive; }});
    spec.duration = 2s;
    EXPECT_THAT(run(spec), trips_first("bus-contract", 1s, 1200ms, "Drive"));
}

TEST_F(ChangedFirmware, PassesWithLightsWrittenEvery100MillisecondsAndHalfOfAllFramesLost) {
    for (const char* node : {"car", "hall"}) tamper(spec, node, {.write_interval = 100ms});
    spec.drop_percent = 100;
    EXPECT_THAT(run(spec), passes());
}

TEST_F(ChangedFirmware, PassesWithCallsSentOnEventsOnly) {
    spec.building.layout.for_each_button(
        [&](Button button) { spec.bench.periods.push_back({msg::call(button).id, on_events}); });
    EXPECT_THAT(run(spec), passes());
}

TEST_F(ChangedFirmware, PassesWithADispatcherThatParks) {
    tamper(spec, "dispatcher", {.sends = [](Frame& frame, Time now) {
               if (frame.id == msg::desired_floor().id && now > 10s)
                   frame = msg::desired_floor().frame({Floor{2}});
               return true;
           }});
    spec.trips.clear();
    spec.duration = 20s;
    double position = 0;
    spec.script = [&](Rig& rig) {
        rig.after(19s, [&] {
            position = lift_of(rig).car().moving() ? 0 : lift_of(rig).car().position();
        });
    };
    EXPECT_THAT(run(spec), passes());
    EXPECT_NEAR(position, 5, 0.005);
}

}  // namespace
}  // namespace liftbench::bench
