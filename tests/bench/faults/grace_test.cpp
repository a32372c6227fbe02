#include "fault_bench.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// With 2 s of grace, and a stall after 3 s.
struct FaultGrace : testing::Test, FaultBench {
    FaultGrace() {
        spec.building.service.fault_grace = 2s;
        spec.building.service.stall = 3s;
    }

    /// Breaks the rule `indicator` twice, and nothing else.
    void misbehave(Time time) {
        run_until(time);
        for (const int floor : {5, 1}) lift_of(rig()).panel().set_indicator(Floor{floor});
    }

    void mute_dispatcher(Time from, Time until) {
        tamper(spec, "dispatcher", {.sends = [=](Frame& frame, Time now) {
                   return frame.id != msg::desired_floor().id || now < from || now > until;
               }});
    }

    void report_fault_state(const std::string& node) {
        const int number = spec.bench.nodes[node_index(spec, node)].number;
        rig().node(node).endpoint(0).queue(msg::node_status(number).frame({NodeState::fault}),
                                           Trigger::event);
    }
};

TEST_F(FaultGrace, LastsThirtySecondsInTheShippedBuildings) {
    for (const char* building : {"course", "classic", "office"})
        EXPECT_EQ(reference_spec(building).building.service.fault_grace, 30s);
}

TEST_F(FaultGrace, TurnsErrorsIntoWarningsFromAFailureUntilAWhileAfterIt) {
    inject("{stick: AtFloor_1_Front, at: false, from: 1s, for: 1s}");
    misbehave(999ms);
    EXPECT_EQ(errors().size(), 2U);
    misbehave(1s);
    misbehave(4s);
    EXPECT_EQ(warnings().size(), 4U);
    misbehave(4001ms);
    EXPECT_EQ(errors().size(), 4U);
}

TEST_F(FaultGrace, ComesOnlyWithAFailureThatHasHarmedWhatTheRuleDependsOn) {
    for (const auto& [fault, forgives] : std::initializer_list<std::pair<const char*, bool>>{
             {"power_off: drive", true},
             {"reset: drive", true},
             {"{stick: AtFloor_1_Front, at: false}", true},
             {"{drop: AtFloor, burst: true}", true},
             {"bus_errors: drive", true},
             {"power_off: hall", false},
             {"stick: AtFloor_1_Front", false},
             {"{stick: CarWeightAlarm, at: true}", false},
             {"{drop: CarWeight, burst: true}", false},
             {"{drop: AtFloor, burst: true, percent: 0.001}", false},
             {"{babble: hall, id: '0x7FF', percent: 5}", false},
             {"babble: hall", true},
             {"fail: brake", false},
             {"drop: '*'", false},
             {"{delay: '*', by: 10ms}", false},
             {"{late: hall, by: 1ms}", false},
             {"{clock_drift: hall, by: 1%}", false}}) {
        FaultBench bench;
        bench.inject(fault);
        bench.run_until(1500ms);
        lift_of(bench.rig()).panel().set_indicator(Floor{5});
        EXPECT_EQ(bench.errors().empty(), forgives) << fault;
    }
}

TEST_F(FaultGrace, DoesNotReachTheSafetyChain) {
    inject("{stick: DoorMotor_Back_Left, at: OPEN}");
    press(car_button(front(3)));
    run_until(1s);
    inject("{stick: Drive, at: SLOW UP}");
    run_until(2s);
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("moving-door-open")));
}

TEST_F(FaultGrace, CoversTheHealthOfTheFailedNodeAlone) {
    inject("{reset: hall, from: 500ms}");
    run_until(1200ms);
    report_fault_state("hall");
    report_fault_state("car");
    run_until(1300ms);
    EXPECT_THAT(warnings(), Contains(HasSubstr("\"hall\" reports the state FAULT")));
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("\"car\" reports the state FAULT")));
    run_until(2700ms);
    report_fault_state("hall");
    run_until(2800ms);
    EXPECT_THAT(errors(), Contains(HasSubstr("\"hall\" reports the state FAULT")));
}

TEST_F(FaultGrace, ForgivesAGapThatBeganUnderIt) {
    mute_dispatcher(1990ms, 2500ms);
    inject("{reset: dispatcher, for: 1s}");
    run_until(6s);
    EXPECT_THAT(warnings(), Contains(HasSubstr("DesiredFloor")));
    EXPECT_THAT(errors(), IsEmpty());
}

TEST_F(FaultGrace, DoesNotForgiveAGapThatBeganJustAfterIt) {
    mute_dispatcher(2100ms, 2500ms);
    inject("{reset: dispatcher, for: 1s}");
    run_until(4s);
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("DesiredFloor")));
}

TEST_F(FaultGrace, DoesNotForgiveAMessageThatNeverComesBack) {
    mute_dispatcher(1s, never);
    inject("{reset: dispatcher, for: 1s}");
    run_until(4s);
    EXPECT_THAT(errors(), IsEmpty());
    run_until(5s);
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("DesiredFloor")));
}

TEST_F(FaultGrace, LetsNoWarningHideALaterErrorOfTheSameId) {
    const Frame desired = msg::desired_floor().frame({});
    inject("{babble: hall, id: '00000B00#0000', every: 1s, for: 1s}");
    for (const Time time : {1s, 2s, 4s, 5s}) {
        run_until(time);
        rig().node("hall").endpoint(0).queue({desired.id, 2}, Trigger::event);
    }
    run_until(6s);
    const auto both = ElementsAre(HasSubstr("2 bytes"), HasSubstr("came from node \"hall\""));
    EXPECT_THAT(warnings(), both);
    EXPECT_THAT(errors(), both);
}

TEST_F(FaultGrace, CoversATripThatBeganUnderIt) {
    spec.building.service.park_after = 1min;
    inject("{stick: CarWeightAlarm, at: true, for: 100ms}");
    lift_of(rig()).car().force_velocity(0.1);
    run_until(4s);
    lift_of(rig()).car().force_velocity(0);
    EXPECT_THAT(warnings(), Contains(HasSubstr("stop-without-call")));
    EXPECT_THAT(errors(), IsEmpty());
}

struct StallClock : FaultGrace {
    StallClock() { spec.trips = {{1s, front(8), front(1)}}; }
};

TEST_F(StallClock, StandsStillDuringFailuresThatEnd) {
    inject("{stick: CarWeight, for: 2s}");
    inject("{stick: CarWeight, from: 3s, for: 2s}");
    inject("{stick: CarWeightAlarm, from: 4s, for: 2s}");
    run_until(20s);
    EXPECT_EQ(ended, 8s);
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("all-delivered")));
}

TEST_F(StallClock, RunsDuringDrops) {
    inject("{drop: '*', for: 10s}");
    run_until(20s);
    EXPECT_EQ(ended, 4s);
}

TEST_F(StallClock, RunsDuringAFailureThatNeverEnds) {
    inject("{power_off: drive, from: 2s}");
    run_until(20s);
    EXPECT_EQ(ended, 4s);
    EXPECT_THAT(errors(), ElementsAre(HasSubstr("power_off drive does not end")));
}

TEST_F(StallClock, RunsBetweenRandomFailures) {
    inject("{stick: CarWeight, availability: 50%, mttr: 50ms}");
    run_until(20s);
    EXPECT_NEAR(sim::seconds(ended), 7, 1.5);
}

}  // namespace
}  // namespace liftbench::bench
