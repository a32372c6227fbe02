#include "network_harness.hpp"

namespace liftbench::bench::network_test {
namespace {

struct ContractFromDbc : Network {
    /// The outcome of three seconds with a BCM that sends what `frame` gives at this period.
    std::string with(Duration period, const std::function<BusFrame(unsigned)>& frame,
                     const std::string& scenario = "steps: [wait: 3s]") {
        return outcome(play_with(
            {period, [frame](Ecu& ecu, unsigned turn) { ecu.send(frame(turn)); }}, scenario));
    }

    std::string also_sending(const std::string& text) {
        return outcome(play_with({20ms,
                                  [text](Ecu& ecu, unsigned turn) {
                                      ecu.send(lamps(turn));
                                      if (turn == 5) ecu.say(text);
                                  }},
                                 "steps: [wait: 1s]"));
    }
};

BusFrame right_lamps(unsigned turn) { return lamps(turn); }

TEST_F(ContractFromDbc, PassesAGoodNodeAndANearMissOfItsPeriod) {
    for (const Duration period : {20'000us, 18'100us, 21'900us})
        EXPECT_EQ(with(period, right_lamps), "pass");
    EXPECT_EQ(
        with(20ms, [](unsigned turn) { return lamps(turn + 7, true, turn % 2 == 0 ? 100 : 255); }),
        "pass");
}

TEST_F(ContractFromDbc, FailsANodeThatIsMuteEvenInAShortRun) {
    EXPECT_THAT(outcome(play_with({}, "steps: [wait: 10ms]")),
                fails_with("Lamps from node \"BCM\" was not on the bus"));
}

TEST_F(ContractFromDbc, FailsAWrongPeriod) {
    EXPECT_THAT(with(10ms, right_lamps),
                fails_with("too often: every 10.1 ms on average, and its period is 20 ms"));
    EXPECT_THAT(with(17ms, right_lamps), fails_with("too often"));
    EXPECT_THAT(with(24ms, right_lamps), fails_with("too late: every 24"));
    EXPECT_THAT(with(40ms, right_lamps), fails_with("was not on the bus for"));
}

TEST_F(ContractFromDbc, FailsFramesThatAreCloserThanTheLeastGap) {
    dbc += "BO_ 5 Alarm: 1 BCM\nBA_ \"GenMsgDelayTime\" BO_ 5 50;\n";
    const auto alarming = [&](unsigned turns) {
        return outcome(play_with({20ms,
                                  [turns](Ecu& ecu, unsigned turn) {
                                      ecu.send(lamps(turn));
                                      if (turn % turns == 0) ecu.say("005#01");
                                  }},
                                 "steps: [wait: 1s]"));
    };
    EXPECT_THAT(alarming(2), fails_with("its least gap is 50 ms"));
    EXPECT_EQ(alarming(3), "pass");
}

TEST_F(ContractFromDbc, FailsAWrongCounterChecksumRangeAndLength) {
    EXPECT_THAT(with(20ms, [](unsigned) { return lamps(3); }),
                fails_with("counter that stands still"));
    EXPECT_THAT(with(20ms, [](unsigned turn) { return lamps(turn % 15); }),
                fails_with("Count = 0 follows 14, where 15 is right"));
    EXPECT_THAT(with(20ms, [](unsigned turn) { return lamps(turn, false, turn == 77 ? 101 : 0); }),
                fails_with("Level = 101 %, outside the DBC's 0 to 100"));
    EXPECT_THAT(
        with(20ms,
             [](unsigned turn) {
                 BusFrame frame = lamps(turn);
                 frame.data[0] ^= turn == 99 ? 1U : 0U;
                 return frame;
             }),
        fails_with("wrong checksum: Sum is 0x02 in 200#02030000, where 200#03030000 is right"));
    EXPECT_THAT(with(20ms,
                     [](unsigned turn) {
                         BusFrame frame = lamps(turn);
                         frame.length = 8;
                         return frame;
                     }),
                fails_with("8 bytes instead of 4"));
}

TEST_F(ContractFromDbc, FailsAnFdFrameWhereTheDbcHasAClassicOne) {
    bench += "data_bitrate: 2M\n";
    EXPECT_THAT(with(20ms,
                     [](unsigned turn) {
                         BusFrame frame = lamps(turn);
                         frame.fd = true;
                         return frame;
                     }),
                fails_with("is CAN FD without BRS, and should be classic"));
}

TEST_F(ContractFromDbc, FailsAnIdThatIsNotTheNodesUnlessItIsDiagnosticOrListed) {
    EXPECT_THAT(also_sending("300#00"),
                fails_with("Door from node \"BCM\" is a message of node \"ECM\""));
    EXPECT_THAT(also_sending("123#00"),
                fails_with("the ID 123 from node \"BCM\" is not in body.dbc"));
    for (const char* allowed : {"7E8#00", "18DAF110#00", "300#R"})
        EXPECT_EQ(also_sending(allowed), "pass");
    bench = body_bench + "nodes: {BCM: {library: x.so, sends: [Lamps, 0x123]}}";
    EXPECT_EQ(also_sending("123#00"), "pass");
}

TEST_F(ContractFromDbc, ANodeOfAnyNameTakesTheMessagesThatItLists) {
    ecus["mine"] = good_bcm();
    bench += "nodes: {mine: {library: x.so, sends: Lamps}}";
    EXPECT_EQ(outcome(play("duration: 95ms")), "pass");
    EXPECT_THAT(sent("200#"), SizeIs(5));
    ecus["mine"] = {};
    EXPECT_THAT(outcome(play("duration: 2s")), fails_with("Lamps from node \"mine\""));
}

TEST_F(ContractFromDbc, ABootloaderOwesNothingAndABusWithoutADbcHasNoContract) {
    bench += "nodes: {BCM: {library: x.so, sends: []}}";
    EXPECT_EQ(outcome(play_with({}, "duration: 2s")), "pass");
    EXPECT_THAT(sent("200#"), IsEmpty());
    bench = "plant: none\nbitrate: 125k\nnodes: {BCM: {library: x.so}}";
    EXPECT_EQ(also_sending("123#00"), "pass");
}

TEST_F(ContractFromDbc, BlamesAGoodNodeForNoFault) {
    for (const std::string fault : {"drop: '*', burst: true",
                                    "delay: '*', by: 150ms",
                                    "corrupt: '*', part: checksum",
                                    "corrupt: '*', part: counter",
                                    "corrupt: '*', part: skip",
                                    "corrupt: '*', part: length",
                                    "stick: Lamps.Level, at: 200",
                                    "silence: '*'",
                                    "unplug: BCM",
                                    "unplug: ECM",
                                    "short: bus",
                                    "power_off: BCM",
                                    "reset: BCM",
                                    "bus_errors: BCM, percent: 60",
                                    "bus_errors: ECM, percent: 90",
                                    "babble: ECM",
                                    "babble: BCM, id: Lamps",
                                    "babble: BCM",
                                    "late: BCM, by: 70ms",
                                    "clock_drift: BCM, by: 30%",
                                    "clock_drift: BCM, by: -30%",
                                    "send: '001#0000000000000000', every: 1ms"}) {
        for (const std::string length : {"7ms", "330ms", "7s"}) {
            EXPECT_EQ(outcome(play_with(
                          good_bcm(), fmt::format("steps: [wait: 205ms, {{{}, for: {}}}, wait: 8s]",
                                                  fault, length))),
                      "pass")
                << fault << " for " << length;
        }
    }
}

TEST_F(ContractFromDbc, BlamesAGoodNodeForNoBusThatTheScenarioFills) {
    const std::string flood = "{send: '001#0000000000000000', every: 1ms, for: 1s}, ";
    bench = "dbc: body.dbc\nbitrate: 100k\nmessages: {Lamps: {counter: Count}}\n";
    EXPECT_EQ(outcome(play_with(good_bcm(), "steps: [wait: 205ms, " + flood + "wait: 1500ms]")),
              "pass");
    EXPECT_THAT(times("200#"),
                testing::Not(Contains(testing::AllOf(testing::Gt(300), testing::Lt(1100)))));
}

TEST_F(ContractFromDbc, AFaultOnAnotherExcusesNothing) {
    for (const std::string fault :
         {"power_off: ECM", "unplug: ECM", "silence: Engine", "corrupt: Lamps, part: skip"}) {
        const std::string scenario = "{faults: [{" + fault + "}], steps: [wait: 3s]}";
        EXPECT_THAT(with(
                        20ms, [](unsigned) { return lamps(0); }, scenario),
                    fails_with("stands still"))
            << fault;
        EXPECT_THAT(with(10ms, right_lamps, scenario), fails_with("too often")) << fault;
        EXPECT_THAT(outcome(play_with({}, scenario)), testing::StartsWith("fail")) << fault;
    }
}

TEST_F(ContractFromDbc, BearsABacklogAfterAFaultButNoFlood) {
    const auto as_events = [](unsigned copies) {
        return Ecu::Behaviour{20ms, [copies](Ecu& ecu, unsigned) {
                                  for (unsigned i = 0; i < (ecu.now < 1s ? 1 : copies); ++i)
                                      ecu.send(lamps(static_cast<unsigned>(ecu.notes["count"]++)),
                                               Trigger::event);
                              }};
    };
    for (const std::string fault : {"unplug: BCM", "short: bus", "bus_errors: BCM"}) {
        const std::string scenario = "steps: [wait: 205ms, {" + fault + ", for: 700ms}, wait: 2s]";
        EXPECT_EQ(outcome(play_with(as_events(1), scenario)), "pass") << fault;
        EXPECT_THAT(outcome(play_with(as_events(2), scenario)), fails_with("too often")) << fault;
    }
}

TEST_F(ContractFromDbc, AFaultThatHoldsNothingUpExcusesNothing) {
    const Ecu::Behaviour pausing{20ms, [](Ecu& ecu, unsigned turn) {
                                     if (turn < 25 || turn >= 41) ecu.send(lamps(turn));
                                 }};
    for (const std::string fault :
         {"babble: ECM, id: 0x7F0, every: 1s", "babble: ECM, every: 100ms",
          "bus_errors: ECM, percent: 5", "delay: Lamps, by: 1ms", "late: BCM, by: 1ms"}) {
        const std::string scenario = "{faults: [{" + fault + "}], steps: [wait: 3s]}";
        EXPECT_EQ(with(20ms, right_lamps, scenario), "pass") << fault;
        EXPECT_THAT(with(2ms, right_lamps, scenario), fails_with("too often")) << fault;
        EXPECT_THAT(with(27ms, right_lamps, scenario), fails_with("too late")) << fault;
        EXPECT_THAT(with(
                        20ms, [](unsigned turn) { return lamps(turn % 10); }, scenario),
                    fails_with("jumps"))
            << fault;
        EXPECT_THAT(outcome(play_with(pausing, scenario)), fails_with("was not on the bus"))
            << fault;
    }
}

TEST_F(ContractFromDbc, BlamesNeitherOfTwoGoodNodesForAFaultOfOne) {
    bench =
        "{dbc: body.dbc, bitrate: 125k, nodes: {BCM: {library: x.so}, Trailer: {library: x.so}}}";
    ecus["BCM"] = {20ms, [](Ecu& ecu, unsigned turn) { ecu.send(lamps(turn), Trigger::event); }};
    ecus["Trailer"] = {50ms, [](Ecu& ecu, unsigned) { ecu.say("500#01"); }};
    for (const std::string fault :
         {"unplug: BCM", "short: bus", "delay: Lamps, by: 2s", "late: BCM, by: 200ms",
          "babble: BCM, id: Hitch, every: 50ms", "babble: ECM"})
        EXPECT_EQ(outcome(play("steps: [wait: 1s, {" + fault + ", for: 5s}, wait: 15s]")), "pass")
            << fault;
}

TEST_F(ContractFromDbc, AllowsForLatenessWhileFramesAreDelayedToo) {
    EXPECT_EQ(with(20ms, right_lamps,
                   "steps: [{delay: Lamps, by: 7ms}, wait: 1s, {late: BCM, by: 70ms}, wait: 1s]"),
              "pass");
}

TEST_F(ContractFromDbc, LetsACounterJumpBehindTheOldFramesOfThreeMailboxes) {
    const Ecu::Behaviour mailboxes{20ms, [](Ecu& ecu, unsigned turn) {
                                       if (ecu.now < 1060ms || ecu.now > 1500ms)
                                           ecu.send(lamps(turn), Trigger::event);
                                   }};
    EXPECT_EQ(
        outcome(play_with(mailboxes, "steps: [wait: 995ms, {short: bus, for: 500ms}, wait: 2s]")),
        "pass");
}

TEST_F(ContractFromDbc, FailsAStuckCounterAlthoughItsNodeReplacesFrames) {
    const Ecu::Behaviour twice{20ms, [](Ecu& ecu, unsigned) {
                                   ecu.send(lamps(0));
                                   ecu.send(lamps(0));
                               }};
    EXPECT_THAT(outcome(play_with(twice, "steps: [wait: 1s]")), fails_with("stands still"));
}

TEST_F(ContractFromDbc, ALostFrameExcusesOnlyItsOwnCounterAndOnlyOneStep) {
    dbc += "BO_ 513 Other: 1 BCM\nBA_ \"GenMsgCycleTime\" BO_ 513 20;\n";
    bench = "dbc: body.dbc\nbitrate: 500k\nmessages: {Lamps: {counter: Count, period: events}}\n";
    const auto stepping = [&](unsigned step, bool lamps_twice) {
        const auto on_turn = [=](Ecu& ecu, unsigned turn) {
            ecu.send(frame_of("201#00"));
            ecu.send(frame_of("201#00"));
            if (lamps_twice) ecu.send(lamps(step * turn - 1));
            ecu.send(lamps(step * turn));
        };
        return outcome(play_with({20ms, on_turn}, "steps: [wait: 1s]"));
    };
    EXPECT_EQ(stepping(1, false), "pass");
    EXPECT_EQ(stepping(2, true), "pass");
    EXPECT_THAT(stepping(0, false), fails_with("stands still"));
    EXPECT_THAT(stepping(0, true), fails_with("stands still"));
    EXPECT_THAT(stepping(2, false), fails_with("jumps"));
    EXPECT_THAT(stepping(3, true), fails_with("jumps"));
}

TEST_F(ContractFromDbc, AShortHoldUpExcusesOnlyTheCountsThatFitIntoIt) {
    const std::string blip = "steps: [wait: 995ms, {short: bus, for: 30ms}, wait: 10s]";
    const auto jumping = [&](unsigned by) {
        const auto on_turn = [by](Ecu& ecu, unsigned turn) {
            if (turn < 50 || turn > 52) ecu.send(lamps(turn < 50 ? turn : turn + by));
        };
        return outcome(play_with({20ms, on_turn}, blip));
    };
    EXPECT_THAT(jumping(0), testing::Not(HasSubstr("counter")));
    EXPECT_THAT(jumping(10), fails_with("counter that jumps"));

    bench = "dbc: body.dbc\nbitrate: 500k\nmessages: {Lamps: {counter: Count, period: events}}\n";
    const Ecu::Behaviour stuck_once{
        5s, [](Ecu& ecu, unsigned turn) { ecu.send(lamps(turn / 2), Trigger::event); }};
    EXPECT_THAT(outcome(play_with(stuck_once, blip)), fails_with("stands still"));
}

TEST_F(ContractFromDbc, GivesALibraryTheStartTimeOfItsBench) {
    const Ecu::Behaviour slow{20ms, [](Ecu& ecu, unsigned turn) {
                                  if (ecu.now >= 20s) ecu.send(lamps(turn));
                              }};
    const std::string scenario = "steps: [expect: bus.Lamps.Level == 0]";
    EXPECT_THAT(outcome(play_with(slow, scenario)), fails_with("was not on the bus"));
    bench += "start_timeout: 20s\n";
    EXPECT_EQ(outcome(play_with(slow, scenario)), "pass");
}

TEST_F(ContractFromDbc, TakesJ1939sIndicatorsAndItsOwnProtocol) {
    dbc = R"dbc(BU_: BCM
BO_ 2566843904 Fuel: 1 BCM
 SG_ Level : 0|8@1+ (0.4,0) [0|100] "%" BCM
BA_ "ProtocolType" "J1939";
)dbc";
    bench = "dbc: body.dbc\nbitrate: 250k\n";
    const auto sending = [&](const char* text) {
        return with(1s, [text](unsigned) { return frame_of(text); });
    };
    for (const char* text : {"18FEEE00#FF", "18FEEE00#FE", "18EEFF00#0102030405060708"})
        EXPECT_EQ(sending(text), "pass") << text;
    EXPECT_THAT(sending("18FEEE00#FB"), fails_with("outside the DBC's"));
    EXPECT_THAT(sending("18FEEF00#00"), fails_with("is not in"));
}

TEST_F(ContractFromDbc, PassesGapsThatVaryAboutTheRightPeriod) {
    const Ecu::Behaviour uneven{
        1ms, [](Ecu& ecu, unsigned turn) {
            if (turn % 60 == 0 || turn % 60 == 1 || turn % 60 == 30)
                ecu.send(lamps(static_cast<unsigned>(ecu.notes["count"]++)));
        }};
    EXPECT_EQ(outcome(play_with(uneven, "steps: [wait: 3s]")), "pass");
}

TEST_F(ContractFromDbc, WaitsToSeeANodeComeBack) {
    const auto until = [](Duration end, bool only_after_reset) {
        return Ecu::Behaviour{20ms, [=](Ecu& ecu, unsigned turn) {
                                  if (ecu.now < end || (only_after_reset && !ecu.restarted))
                                      ecu.send(lamps(turn));
                              }};
    };
    EXPECT_THAT(
        outcome(play_with(until(1s, false),
                          "steps: [{unplug: BCM, availability: 80%, mttr: 100ms}, wait: 20s]")),
        fails_with("was not on the bus"));
    for (const std::string fault : {"unplug: BCM", "short: bus"}) {
        EXPECT_THAT(
            outcome(play_with(until(1100ms, false), "steps: [wait: 1s, {" + fault + ", for: 2s}]")),
            fails_with("was not on the bus"))
            << fault;
    }
    EXPECT_THAT(outcome(play_with(until(0s, true), "steps: [wait: 1s, reset: BCM]")),
                fails_with("was not on the bus"));
    // This one comes back, and falls silent again within its grace.
    EXPECT_THAT(outcome(play_with(until(500ms, true), "steps: [wait: 1s, reset: BCM, wait: 2s]")),
                fails_with("was not on the bus"));
    // A power cycle would hide that it never came back from its reset.
    EXPECT_THAT(
        outcome(play_with(until(0s, true),
                          "steps: [wait: 1s, reset: BCM, wait: 4s, {power_off: BCM, for: 1s}]")),
        testing::StartsWith("skipped"));
}

}  // namespace
}  // namespace liftbench::bench::network_test
