#include <fmt/format.h>
#include <gmock/gmock.h>

#include <liftbench/can_db/host/dbc/reader.hpp>

#include "log_harness.hpp"

namespace liftbench {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
TEST(CandumpLog, ReadsEveryKindOfFrame) {
    expect_frames("(1.5) can0 ",
                  {{"123#deadBEEF", "123#DEADBEEF"},
                   {"00000123#", "00000123#"},
                   {"123#11.22 R", "123#1122"},
                   {"123#11 T", "123#11 T"},
                   {"123#R", "123#R"},
                   {"123#0102030405060708090A0B0C", "123##00102030405060708090A0B0C"},
                   {"123#R8_C", "123#R8"},
                   {"123#1122334455667788_F ; note", "123#1122334455667788"},
                   {"123##5", "123##1"},
                   {"1FFFFFFF##2001122334455667788", "1FFFFFFF##2001122334455667788"},
                   {"20000040#0000000000000000", "20000040#0000000000000000"}});
}

TEST(CandumpScreen, ReadsWhatEachOptionPrints) {
    expect_frames("", {{"  vcan0  123   [2]  11 22", "123#1122"},
                       {" (000.000100)  vcan0  00000123   [0] ", "00000123#"},
                       {" (2024-05-01 12:00:00.000100)  can0       123   [1]  11", "123#11"},
                       {"  can0  123   [3]  remote request", "123#R3"},
                       {"  can0  TX B E  123  [02]  11 22", "123##31122 T"},
                       {"  can0  123   [3]  41 20 42                  'A B'", "123#412042"},
                       {"  can0  123   [2]  00010001 10100000", "123#11A0"},
                       {"  can0  123   [2]  22`11                     `\".`", "123#1122"},
                       {"  can0  123   {F}  01 02 03 04 05 06 07 08", "123#0102030405060708"},
                       {"  \x1b[1m\x1b[31mcan0\x1b[0m  123   [1]  11", "123#11"},
                       {"  can0  20000004   [8]  00 08 00 00 00 00 00 00   ERRORFRAME\n"
                        "\tcontroller-problem{tx-error-warning}",
                        "20000004#0008000000000000"}});
    EXPECT_THAT(Log{"can0 123 [0]\n"}.times, ElementsAre(never));
}

std::string stamped(const std::vector<double>& stamps) {
    std::string text;
    for (const double stamp : stamps) text += fmt::format(" ({:010.6f})  can0  001   [0]\n", stamp);
    return text;
}

TEST(CandumpScreen, NeverTakesDeltaTimesForAbsoluteOnes) {
    std::vector<double> bursts;
    bursts.reserve(300);
    for (int i = 0; i < 300; ++i) bursts.push_back(i % 10 == 0 ? 0.09 : 0.0002 + i % 3 * 1e-5);
    for (const std::string& text :
         {stamped({0, 0.5, 0.1}), stamped({0, 0.1, 0.1, 0.1}), stamped({0.02, 0.01, 0.02, 0.01}),
          stamped(bursts), std::string{" \x1b[31m(000.2) a 001#\x1b[0m\n \x1b[31m(000.1) a 001#\n"},
          std::string{"(0.0) a 001#\n(0.5) a 001#\n(0.1) a 001#\n"}}) {
        EXPECT_THAT(test::error_of([&] { Log{text}; }),
                    AllOf(HasSubstr("f:1: "), HasSubstr("--delta-times")))
            << text;
    }
    const std::string text = stamped({0, 0.5, 0.1});
    EXPECT_THAT(Log(text, {.stamps = Stamps::deltas}).times, ElementsAre(0ms, 500ms, 600ms));
    EXPECT_THAT(Log(text, {.stamps = Stamps::absolute}).times, ElementsAre(0ms, 500ms, 100ms));
}

TEST(CandumpScreen, TakesAbsoluteTimesThatAreOutOfOrderOrBeginAgain) {
    std::vector<double> swapped;
    std::vector<double> joined;
    for (int i = 0; i < 300; ++i) {
        swapped.push_back((i ^ 1) * 0.01);
        joined.push_back(i % 100 * 0.01);
    }
    EXPECT_EQ(Log{stamped(swapped)}.frames.size(), 300);
    EXPECT_EQ(Log{stamped(joined)}.frames.size(), 300);
    EXPECT_EQ(Log{"(1.0) a 001#\n(1.2) b 001#\n(1.1) a 001#\n(1.1) a 002#\n"}.frames.size(), 4);
}

TEST(Logs, KeepNegativeTimes) {
    EXPECT_THAT(
        Log{"base hex\n  -1.250000 1 1 Rx d 0\n-0,25 1 1 Rx d 0\n(-000000000.5) a 001#\n"}.times,
        ElementsAre(-1250ms, -250ms, -500ms));
}

TEST(Logs, CountAnUnreadableFrameButNotATitle) {
    EXPECT_EQ(Log{"Drive of 2025-03-04\n(1.0) a 001#\nThe end\n"}.unread, 0);
    EXPECT_EQ(Log{"(1.0) a 001#1\n(1.1) a 001#\nx1.2) a 001#\n(1.3) a 00"}.unread, 3);
}

TEST(Logs, TakeAnyNumberOfDecimals) {
    EXPECT_THAT(Log{"(7) a 001#\n(7.5) a 001#\n(1700000000.123456789) a 001#\n"
                    "8 1 1 Rx d 0\n8,25 1 1 Rx d 0\n8.0000000016 1 1 Rx d 0\n"}
                    .times,
                ElementsAre(7s, 7500ms, 1'700'000'000s + 123'456'789ns, 8s, 8250ms, 8s + 2ns));
}

TEST(Asc, ReadsEveryKindOfFrameWithoutAHeader) {
    const std::string twelve = "01 02 03 04 05 06 07 08 09 0A 0B 0C";
    const std::string fd = "123##00102030405060708090A0B0C";
    expect_frames("0.1 ", {{"1 123 Rx d 2 11 22  Length = 1 BitCount = 2 ID = 291", "123#1122"},
                           {"1\t123X\tTX\tD\t0", "00000123# T"},
                           {"1 123 Rx r", "123#R"},
                           {"1 123 Rx r 5 Length = 1", "123#R5"},
                           {"1 123 Rx d F 01 02 03 04 05 06 07 08", "123#0102030405060708"},
                           {"1 123 Rx d 9 " + twelve, fd},
                           {"1 123 Rx d c " + twelve, fd},
                           {"1 123 Rx d 12 " + twelve, fd},
                           {"1 18FEF100 Rx d 0", "18FEF100#"},
                           {"1 Status Rx d 1 11 Length = 1 ID = 291x", "00000123#11"},
                           {"1 ErrorFrame ECC: 10100010", "20000080#0000000000000000"},
                           {"CANFD 1 Rx 123 0 0 9 12 " + twelve, fd},
                           {"CANFD 1 Rx 123 Name 1 0 1 1 11 0 0 3000 0", "123##111"},
                           {"CANFD 1 Rx 123 0 0 0 0 0 0 1000 0", "123##0"},
                           {"CANFD 1 Rx 123 0 0 1 1 11 130000 65 200000 0", "123#11"},
                           {"CANFD 1 Rx 123 0 0 3 0 130000 65 10 0", "123#R3"}});
}

TEST(Asc, ReadsDecimalLinesAndHexadecimalFdLinesAmongThem) {
    expect_frames("base dec  timestamps absolute\n0.1 ",
                  {{"1 291 Rx d 3 255  16   0", "123#FF1000"},
                   {"CANFD 1 Rx 291 1 0 2 2 255 16 100 50 3000", "123##1FF10"},
                   {"CANFD 1 Rx 291 1 0 2 2 17 16 100 50 3000", "123##11110"},
                   {"CANFD 1 Rx 123 1 0 2 2 ff 16 100 50 3000", "123##1FF16"},
                   {"CANFD 1 Rx 123 1 0 2 2 00 16 100 50 3000", "123##10016"}});
}

TEST(Asc, AddsUpRelativeTimesOverAllEventsAndPassesOverThoseThatAreNoFrames) {
    const Log log{R"(base hex  timestamps relative
no internal events logged
// version 9.0.0
Begin Triggerblock
0.0 Start of measurement
0.0 CANFD Start of measurement
1.0 1 001 Rx d 0
1.0 1 Statistic: D 0 R 0
1.0 CAN 1 Status:chip status error active
1.0 1 002 TxRq d 0
1.0 SV: 2 0 1 ::a::b = 1
1.0 Li 3c Rx 8 01 02
1.0 Lamp := 1
1.0 1 002 Tx d 0
End TriggerBlock
)"};
    EXPECT_THAT(log.times, ElementsAre(1s, 8s));
    EXPECT_THAT(log.warnings, IsEmpty());
}

TEST(Asc, TurnsToDecimalWithoutAHeaderWhereALineCanBeNothingElse) {
    const Log at_once{"0.1 1 256 Rx d 1 16 Length = 1 ID = 256\n0.2 1 291 Rx d 1 17\n"};
    EXPECT_THAT(at_once.frames, ElementsAre("100#10", "123#11"));
    EXPECT_THAT(at_once.warnings, IsEmpty());
    const Log later{"0.1 1 256 Rx d 1 16\n0.2 1 291 Rx d 1 255\n"};
    EXPECT_EQ(later.frames.at(1), "123#FF");
    EXPECT_THAT(later.warnings, ElementsAre(HasSubstr("base dec")));
    EXPECT_THAT(Log{"base hex\n0.2 1 291 Rx d 1 255\n"}.frames, IsEmpty());
}

TEST(Asc, FindsANamesIdInTheDbc) {
    EXPECT_THAT(Log{"0.1 1 B2 Rx d 0 ID = 514\n"}.frames, ElementsAre("202#"));
    const dbc::Database names = dbc::parse("BO_ 291 ACC: 0 X", "", {});
    EXPECT_THAT(Log("0.1 1 ACC Rx d 0\n", with_names(names)).frames, ElementsAre("123#"));
}

TEST(Asc, ReadsDatesInEnglishAndGerman) {
    const auto origin = [](const std::string& date) { return Log{"date " + date + "\n"}.origin; };
    const Time noon = origin("2019-03-05 12:00:00").value();
    EXPECT_LE(abs(noon - 1'551'787'200s), 14h);
    EXPECT_EQ(origin("Tue Mar 5 12:00:00.250 pm 2019"), noon + 250ms);
    EXPECT_EQ(origin("Tue Mar 05 12:00:00 AM 2019"), noon - 12h);
    EXPECT_EQ(origin("Die M\xe4r 5 13:00:00.000 2019"), noon + 1h);
    EXPECT_EQ(origin("Di Mrz 6 01:00:00 pm 2019"), noon + 25h);
    EXPECT_EQ(origin("Mit Dez 4 12:00:00 2019"), origin("Wed Dec 4 12:00:00 2019").value());
    for (const char* other :
         {"some day", "mar. juin 5 12:04:42 2018", "Di Jun 5 01:04:42 nachm. 2018"})
        EXPECT_EQ(origin(other), std::nullopt) << other;
}

TEST(Logs, ReportEachUnreadableLineByItsNumberAndReadOn) {
    for (const std::string& bad :
         Lines{"My test drive",
               "(1.0) can0 123#112",
               "(1.0) can0 800#",
               "(1.0) can0 123#11 22",
               "(1.0) can0 123#112233445566778899",
               "(1.0) can0 45123#81:00:12345678#11",
               "(soon) can0 123#",
               "can0 123 [3] 11 22",
               "can0 123 [1] 11 22",
               "1.0 1 123 Rx d 2 11",
               "1.0 1 123 Rx d 1 1FF",
               "(1.0) a 123# 1122",
               "(1.0) a 123#11 (1.1) a 124#",
               "1.0 1 123 Rx d 0 1.1 1 124 Rx d 0",
               "1.0 1 123 Up d 0",
               "1.0 1 Gone Rx d 0",
               "1.0 rubbish",
               "1.0",
               "1.0 1 123 Rx d 9 01 02 03 04 05 06 07 08 09 0A",
               "base oct",
               "DROPCOUNT: dropped 1 CAN frame on 'can0' socket (total drops 1)"}) {
        const Log log{fmt::format("{0}\r\n(1.0) a 001#\r\n\r\n{0}\r(2.0) a 002#\n", bad)};
        EXPECT_THAT(log.frames, ElementsAre("001#", "002#")) << bad;
        EXPECT_THAT(log.warnings, ElementsAre(StartsWith("1: "), StartsWith("4: "))) << bad;
    }
    const Log log{"(1.0) a 001#\n" + std::string(300'000, '7') + "\n(2.0) a 002#\n"};
    EXPECT_THAT(log.frames, ElementsAre("001#", "002#"));
    EXPECT_THAT(log.warnings, ElementsAre(AllOf(StartsWith("2: "), HasSubstr("64 KiB"))));
}

TEST(Logs, AreRefusedIfNoLineIsOneOfALog) {
    EXPECT_THAT(test::error_of([] { Log{"\nDear Sir,\nhello"}; }), HasSubstr("f:2: "));
    EXPECT_THAT(test::error_of([] { Log{"MDF     4.10"}; }), HasSubstr("can.logconvert"));
    EXPECT_THAT(test::error_of([] { Log{"time,speed\n1,2\n"}; }), HasSubstr("SavvyCAN"));
    EXPECT_THAT(test::error_of([] { Log{std::string(300'000, 'x')}; }), HasSubstr("f:1: "));
    EXPECT_THAT(Log{""}.frames, IsEmpty());
}

TEST(Logs, GiveOnlyWholeFramesWhereverTheyAreCut) {
    for (const std::string line :
         {"(1.000000) can0 123#11223344\n", "  can0  123   [4]  11 22 33 44\n",
          "   1.000000 1  123  Rx   d 4 11 22 33 44\n"}) {
        for (std::size_t cut = line.find_first_not_of(' ') + 1; cut < line.size(); ++cut) {
            const Log log{line + line.substr(0, cut)};
            const bool whole = cut == line.size() - 1;
            EXPECT_EQ(log.frames, Lines(whole ? 2 : 1, "123#11223344")) << line.substr(0, cut);
            EXPECT_EQ(log.warnings.size(), whole ? 0 : 1) << line.substr(0, cut);
        }
    }
    const dbc::Database names = dbc::parse("BO_ 291 M: 2 X", "", {});
    EXPECT_THAT(Log("(1.0) a 123#11", with_names(names)).frames, IsEmpty());
    EXPECT_THAT(Log("(1.0) a 123#1122", with_names(names)).warnings, IsEmpty());
    EXPECT_THAT(Log{"(1.0) a 123#11"}.warnings, ElementsAre(HasSubstr("may be cut")));
}

}  // namespace
}  // namespace liftbench
