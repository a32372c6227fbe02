#include <liftbench/bench/suite/plan.hpp>
#include <liftbench/can_db/core/isotp.hpp>

#include "network_harness.hpp"

namespace liftbench::bench::network_test {
namespace {

using Rules = Network;
using FrameSteps = Network;
using Matrix = Network;

const std::string safe_lamps = R"(rules:
  - name: lamps go safe
    when: age(bus.Engine) > 100ms
    then: bus.Lamps.Daytime == OFF
    within: 50ms
)";
const std::string engine_falls_silent =
    "steps: [set: Engine Rpm=900, wait: 500ms, {silence: Engine, for: 1s}, wait: 2s, {silence: "
    "Engine, for: 1s}]";

TEST_F(Rules, CountHowOftenTheyApplyAndFailEachTimeWithoutGrace) {
    Result result = play_with(good_bcm(), safe_lamps + engine_falls_silent);
    EXPECT_EQ(outcome(result), "pass");
    EXPECT_EQ(result.rules.at(0).applied, 2U);

    result = play_with(good_bcm(200ms), safe_lamps + engine_falls_silent);
    EXPECT_THAT(
        outcome(result),
        fails_with("s.yaml:2: lamps go safe: bus.Lamps.Daytime == OFF is false 50 ms after"));
    EXPECT_NEAR(sim::seconds(result.violations.at(0).time), 0.650, 0.001);
}

TEST_F(Rules, MayStandInTheBenchFile) {
    bench += safe_lamps;
    EXPECT_THAT(outcome(play_with(good_bcm(1h), engine_falls_silent)),
                fails_with("bench.yaml:7: lamps go safe"));
}

TEST_F(Rules, DoNotApplyIfWhenEndsSooner) {
    const Result result = play_with(
        good_bcm(1h),
        safe_lamps + "steps: [set: Engine Rpm=900, wait: 505ms, {silence: Engine, for: 130ms}]");
    EXPECT_EQ(outcome(result), "pass");
    EXPECT_EQ(result.rules.at(0).applied, 0U);
}

TEST_F(Rules, HoldUntilWhenEnds) {
    EXPECT_THAT(
        outcome(play("rules: [{when: bus.Hitch.Load > 9, then: bus.Door.Ajar == 1, within: 20ms}]\n"
                     "steps: [set: Hitch 10, set: Door 1, wait: 1s, set: Door 0, wait: 10ms]")),
        fails_with("is false 999"));
}

TEST_F(Rules, KeepTheRunGoingUntilTheyFallDue) {
    EXPECT_THAT(outcome(play("rules: [{when: bus.Hitch.Load > 9, then: bus.Door.Ajar == 1, within: "
                             "5s}]\nsteps: [set: Hitch 10, wait: 100ms]")),
                fails_with("is false 5 s after"));
}

TEST_F(Rules, EarnNoPassIfTheDurationComesBeforeTheyFallDue) {
    EXPECT_THAT(outcome(play("{duration: 1s, rules: [{then: bus.Hitch.Load == 1, within: 2s}]}")),
                testing::StartsWith("invalid"));
    EXPECT_EQ(outcome(play("{duration: 1s, rules: [{then: bus.Hitch.Load == 7, within: 2s}]}")),
              "pass");
}

TEST_F(Rules, FailIfTheyFellDueAndCouldNeverBeJudged) {
    EXPECT_THAT(outcome(play("rules: [{when: bus.Hitch.Load > 0, then: bus.Lamps.Level == "
                             "0}]\nfaults: [silence: Lamps]\nsteps: [wait: 1s]")),
                fails_with("could never be judged"));
}

TEST_F(FrameSteps, ExpectFrameTakesPatternsAndEachFrameOnce) {
    const std::string one = "steps: [set: Door 1, {expect_frame: '3?0#?1*', within: 5ms}";
    EXPECT_EQ(outcome(play(one + "]")), "pass");
    EXPECT_THAT(outcome(play(one + ", {expect_frame: '300#01', within: 5ms}]")),
                fails_with("no such frame came"));
    for (const std::string other : {"00000300#*", "300#0100", "300#"}) {
        EXPECT_THAT(
            outcome(play("steps: [set: Door 1, {expect_frame: '" + other + "', within: 5ms}]")),
            fails_with("no such frame came"));
    }
}

TEST_F(FrameSteps, TheScenariosOwnFrameIsNoAnswer) {
    EXPECT_THAT(outcome(play("steps: [send: '123#01', {expect_frame: '123#*', within: 5ms}]")),
                fails_with("no such frame came"));
    EXPECT_EQ(outcome(play("steps: [send: '123#01', {expect_no_frame: '123#*', for: 5ms}]")),
              "pass");
}

TEST_F(FrameSteps, ExpectFrameCountsOnlyFramesSinceTimeLastPassed) {
    EXPECT_THAT(outcome(play("steps: [set: Door 1, wait: 5ms, {expect_frame: Door, within: 1s}]")),
                fails_with("no such frame came"));
    EXPECT_EQ(outcome(play("steps: [set: Door 1, {expect: bus.Door.Ajar == 1, within: 5ms}, "
                           "expect_frame: '300#01']")),
              "pass");
    EXPECT_THAT(
        outcome(play(
            "steps: [{drop: Door, burst: true}, set: Door 1, {expect_frame: Door, within: 1s}]")),
        fails_with("no such frame came"));
}

TEST_F(FrameSteps, ExpectNoFrameFailsAtTheFirstAndNotForTheOneBefore) {
    EXPECT_THAT(outcome(play("steps: [wait: 10ms, {expect_no_frame: '500#*', for: 45ms}]")),
                fails_with("such a frame came: 0.050"));
    EXPECT_EQ(outcome(play("steps: [{expect: count(bus.Hitch) == 1, within: 5ms}, "
                           "{expect_no_frame: Hitch, for: 45ms}]")),
              "pass");
}

TEST_F(FrameSteps, PlayKeepsTheTimesAndTheSimulatedSenderQuiet) {
    folder.write("drive.log",
                 "(100.000) can0 500#11\n(100.020) can0 200#00000000\n(100.030) can0 "
                 "555#01\n(100.170) can0 500#22\n");
    EXPECT_EQ(outcome(play_with(good_bcm(), "steps: [wait: 15ms, play: drive.log]")), "pass");
    std::vector<std::string> hitch = sent("500#");
    hitch.resize(4);
    EXPECT_THAT(hitch, ElementsAre("500#07", "500#11", "500#22", "500#07"));
    EXPECT_EQ(times("500#").at(2), 185);
    EXPECT_THAT(times("555#"), ElementsAre(45));
    EXPECT_THAT(times("200#"), testing::Not(Contains(35)));

    play("steps: [wait: 15ms, {play: drive.log, only: 0x555}]");
    EXPECT_THAT(times("555#"), ElementsAre(45));
    EXPECT_THAT(sent("500#"), Each("500#07"));
}

TEST_F(FrameSteps, APlayedFrameSharesTheFaultsOfItsSimulatedSender) {
    folder.write("a.log", "(0.0) can0 500#11\n(0.1) can0 500#22\n(0.2) can0 500#33\n");
    for (const std::string fault : {"silence: Hitch", "power_off: Trailer", "unplug: Trailer"}) {
        play("steps: [play: a.log, wait: 50ms, {" + fault + ", for: 100ms}]");
        EXPECT_THAT(sent("500#"), AllOf(Contains("500#33"), testing::Not(Contains("500#22"))))
            << fault;
    }
}

TEST_F(FrameSteps, AStepOfThreePeriodsHasThreeFramesWhereverItBegins) {
    for (const std::string before : {"", "wait: 100ms, ", "wait: 120ms, "}) {
        play("steps: [" + before + "{set: Hitch Load=1, for: 150ms}, wait: 1s]");
        EXPECT_THAT(sent("500#01"), SizeIs(3)) << before;
        for (const char* fault :
             {"silence: Hitch", "corrupt: Hitch, part: length", "stick: Hitch.Load, at: 1"})
            EXPECT_EQ(play(fmt::format("steps: [{}{{{}, for: 150ms}}, wait: 1s]", before, fault))
                          .faults.at(0)
                          .hits,
                      3U)
                << before << fault;
    }
}

TEST_F(FrameSteps, TheFirstFramesHaveAllThatIsSetFirst) {
    play("steps: [set: Engine Rpm=1, set: Pages Low=2, set: Hitch Load=1, wait: 1s]");
    EXPECT_THAT(sent("500#"), Each("500#01"));
}

TEST_F(FrameSteps, ASetThatReachesNoFrameEarnsNoPass) {
    EXPECT_THAT(outcome(play("steps: [wait: 10ms, {set: Hitch Load=1, for: 10ms}]")),
                AllOf(testing::StartsWith("skipped"), HasSubstr("no frame was sent")));
    EXPECT_THAT(outcome(play("steps: [{power_off: ECM, for: 1s}, set: Door Ajar=1, wait: 2s]")),
                testing::StartsWith("skipped"));
}

TEST_F(FrameSteps, PlayLosesNoFrameOfALogThatIsTooFastForTheBus) {
    std::string log;
    for (int i = 0; i < 6000; ++i)
        log += fmt::format("(5.{:06}) can0 {:03X}#{:04X}\n", i, 0x7AF - i % 16, i);
    folder.write("burst.log", log);
    EXPECT_EQ(outcome(play("steps: [play: burst.log]")), "pass");
    const std::vector<std::string> played = sent("7A");
    ASSERT_THAT(played, SizeIs(6000));
    EXPECT_TRUE(
        std::ranges::is_sorted(played, {}, [](const std::string& text) { return text.substr(4); }));
}

struct Diagnosis : Network {
    /// A node that answers each request with `answers`, 10 ms apart, over the product's ISO-TP.
    Result ask(const std::string& step, const std::vector<std::vector<std::uint8_t>>& answers,
               Duration apart = 10ms) {
        std::array<std::uint8_t, 4095> buffer{};
        IsoTp link{FrameId::standard(0x7E8), buffer};
        std::size_t next = answers.size();
        Time due{0};
        const Ecu::Behaviour server{1ms,
                                    [&](Ecu& ecu, unsigned turn) {
                                        if (turn % 20 == 0) ecu.send(lamps(turn / 20));
                                        if (next < answers.size() && ecu.now >= due) {
                                            link.send(answers[next++]);
                                            due = ecu.now + apart;
                                        }
                                        if (const auto frame = link.next_frame(ecu.now))
                                            ecu.send(BusFrame::from(*frame), Trigger::event);
                                    },
                                    [&](Ecu& ecu, const BusFrame& frame) {
                                        if (frame.id != FrameId::standard(0x7E0)) return;
                                        const IsoTp::Bytes whole =
                                            link.receive(frame.classic(), ecu.now);
                                        if (whole.empty()) return;
                                        request.assign(whole.begin(), whole.end());
                                        next = 0;
                                    }};
        return play_with(server, "steps: [{" + step + "}]");
    }

    std::vector<std::uint8_t> request;
};

TEST_F(Diagnosis, CarriesLongRequestsAndAnswers) {
    std::vector<std::uint8_t> answer(300, 0xAB);
    answer[0] = 0x6E;
    EXPECT_EQ(outcome(ask("uds: 2E " + std::string(200, 'C') + ", node: BCM, reply: '6E ?B *'",
                          {answer})),
              "pass");
    EXPECT_THAT(request, SizeIs(101));
}

TEST_F(Diagnosis, TakesNoAnswerFromANodeThatLacksAPartOfTheRequest) {
    Ecu::Behaviour hasty = good_bcm();
    hasty.on_frame = [](Ecu& ecu, const BusFrame& frame) {
        if (frame.id == FrameId::standard(0x7E0)) ecu.say("7E8#036EF190");
    };
    const std::string write = "uds: 2E F1 90 01 02 03 04 05 06 07 08";
    EXPECT_THAT(outcome(play_with(hasty, "steps: [" + write + "]")),
                fails_with("answered before it had the whole request"));
    EXPECT_THAT(outcome(play_with(good_bcm(), "steps: [{" + write + ", reply: none, within: 3s}]")),
                fails_with("flow control"));
}

TEST_F(Diagnosis, WaitsOutResponsePending) {
    const std::vector<std::uint8_t> pending{0x7F, 0x31, 0x78};
    EXPECT_EQ(outcome(ask("uds: 31 01", {pending, pending, {0x71, 0x01}}, 4s)), "pass");
    EXPECT_THAT(outcome(ask("uds: 31 01, within: 1s", {pending, {0x71, 0x01}}, 4s)),
                fails_with("no answer followed \"response pending\""));
}

TEST_F(Diagnosis, FailsAnotherAnswerOrNone) {
    EXPECT_THAT(outcome(ask("uds: 22 F1 90", {{0x7F, 0x22, 0x31}})),
                fails_with("the answer was 7F 22 31 (requestOutOfRange)"));
    EXPECT_EQ(outcome(ask("uds: 22 F1 90, reply: 7F 22 31", {{0x7F, 0x22, 0x31}})), "pass");
    EXPECT_THAT(outcome(ask("uds: 22 F1 90, reply: 62 F1 90", {{0x62, 0xF1, 0x90, 0x01}})),
                fails_with("the answer was 62 F1 90 01"));
    EXPECT_THAT(outcome(ask("uds: 3E 00", {})), fails_with("no answer came"));
    EXPECT_EQ(outcome(ask("uds: 3E 80, reply: none", {})), "pass");
    EXPECT_THAT(outcome(ask("uds: 3E 80, reply: none", {{0x7E, 0x00}})),
                fails_with("the answer was 7E 00"));
}

TEST_F(Diagnosis, KeepsTheSeparationTimeThatTheNodeAsksFor) {
    Ecu::Behaviour bcm = good_bcm();
    bcm.on_frame = [](Ecu& ecu, const BusFrame& frame) {
        if (frame.id == FrameId::standard(0x7E0) && frame.data[0] == 0x10) ecu.say("7E8#300005");
    };
    play_with(bcm, "steps: [{uds: " + std::string(80, '1') + ", reply: none}]");
    std::vector<Time> ends;
    for (const auto& [time, frame] : frames) {
        if (format_frame(frame).starts_with("7E0#2")) ends.push_back(time);
    }
    ASSERT_THAT(ends, SizeIs(5));
    for (std::size_t i = 1; i < ends.size(); ++i) EXPECT_GE(ends[i] - ends[i - 1], 5ms + 111 * 2us);
}

TEST_F(FrameSteps, ExpectOutputTakesEachLineOnceAndNoneFromBeforeAStimulus) {
    Ecu::Behaviour bcm = good_bcm();
    bcm.on_frame = [](Ecu& ecu, const BusFrame& frame) {
        if (frame.id == FrameId::standard(0x300)) ecu.log(fmt::format("door is {}", frame.data[0]));
    };
    EXPECT_EQ(outcome(play_with(bcm, "steps: [set: Door 1, wait: 1s, expect_output: is 1]")),
              "pass");
    EXPECT_THAT(outcome(play_with(bcm,
                                  "steps: [set: Door 1, wait: 1s, expect_output: is 1, "
                                  "{expect_output: is 1, within: 1s}]")),
                fails_with("the last were \"door is 1\""));
    EXPECT_THAT(
        outcome(play_with(
            bcm, "steps: [set: Door 1, wait: 1s, set: Door 2, {expect_output: is 1, within: 1s}]")),
        fails_with("no line held it"));
    EXPECT_THAT(outcome(play_with(bcm, "steps: [{type: help, node: BCM}, wait: 1s]")),
                HasSubstr("is builtin, and has no input"));
}

TEST_F(Matrix, GivesARunForEachCombinationAndTagsChooseAmongThem) {
    spec_of("duration: 1s");
    const std::string tagged = folder.write("m.yaml", R"(bench: bench.yaml
name: costs $$5
tags: smoke, slow
requirements: [BCM-112]
matrix: {rpm: [900, 3000], ms: [5, 7]}
steps: [set: Engine Rpm=$rpm, wait: "${ms}ms"]
)");
    const std::string plain =
        folder.write("p.yaml", "{name: $rpm, bench: bench.yaml, duration: 1s}");
    const std::vector<RunSpec> specs = resolve_runs(of_lift(), {tagged, plain});
    ASSERT_THAT(specs, SizeIs(5));
    EXPECT_EQ(specs[1].name, "costs $5 [rpm=900, ms=7]");
    EXPECT_EQ(specs[2].scenario->steps[0].text, "set Engine Rpm=3000 rpm");
    EXPECT_EQ(specs[4].name, "$rpm");
    EXPECT_EQ(run(specs[1]).duration, 7ms);
    EXPECT_THAT(run(specs[1]).requirements, ElementsAre("BCM-112"));
    EXPECT_THAT(resolve_runs(of_lift({.matrix = {"rpm=3000"}}), {tagged}), SizeIs(2));
    EXPECT_THAT(test::error_of([&] { resolve_runs(of_lift({.matrix = {"rpm=1"}}), {tagged}); }),
                HasSubstr("no scenario's matrix has"));
    EXPECT_EQ((Plan{specs, {.tags = {"SMOKE"}}}.size()), 4U);
    EXPECT_THAT(test::error_of([&] { const Plan plan{specs, {.tags = {"smok"}}}; }),
                HasSubstr("did you mean \"smoke\""));
}

TEST_F(Matrix, RefusesAnUnknownOrUnusedVariableAndABadValueInAnyCombination) {
    EXPECT_THAT(refusal("matrix: {rpm: [1]}\nsteps: [set: Engine Rpm=$rmp, wait: 1s]"),
                HasSubstr("s.yaml:2: the matrix has no variable"));
    EXPECT_THAT(refusal("matrix: {rpm: [1]}\nsteps: [wait: 1s]"),
                HasSubstr("s.yaml:1: nothing uses $rpm"));
    EXPECT_THAT(refusal("matrix: {rpm: []}\nsteps: [wait: $rpm]"), HasSubstr("has no values"));
    EXPECT_THAT(refusal("matrix: {rpm: [1, 9000]}\nsteps: [set: Engine Rpm=$rpm, wait: 1s]"),
                HasSubstr("s.yaml:2: \"9000\" is out of range"));
}

}  // namespace
}  // namespace liftbench::bench::network_test
