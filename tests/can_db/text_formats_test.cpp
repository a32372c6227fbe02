// TRC, CSV, BUSMASTER and the older candump.

#include <liftbench/can_db/host/log/log_line.hpp>

#include "log_harness.hpp"

namespace liftbench {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string twelve_spaced = "01 02 03 04 05 06 07 08 09 0A 0B 0C";
const std::string twelve_packed = "0102030405060708090A0B0C";
const std::string bus_error = "20000080#0000000000000000";

Time date_of(const char* text) { return to_date(Words{text}).value(); }

TEST(Trc, ReadsEachVersionBefore2) {
    expect_frames("", {{"     1)      1841      0001  2  11 22 ", "001#1122"},
                       {"     2)      1842      0008  4  ERROR 00 19 08 08", bus_error},
                       {"     4)      1844      0100  3  RTR", "100#R3"},
                       {"     3)      1298.9  Tx     00000400  1  0a", "00000400#0A T"},
                       {"     6)      1349.2  Error      0008  4  00 19 08 08", bus_error},
                       {"     1)      1059.900  2  Rx         0300  0", "300#"},
                       {"     7)      1352.743 1  Rx        0100 -  3    RTR", "100#R3"}});
    const Log log{
        ";   Start time: 11.09.2002 16:00:20.682\n"
        "1) 1843  FFFFFFFF  4  00 00 00 04 -- -- -- --  BUSLIGHT\n"
        "2) 1346.8 1 Warng FFFFFFFF - 4 00 00 00 04  BUSLIGHT\n"
        "3) 1350,25 3 Rx 0300 - 0\n"};
    EXPECT_THAT(log.times, ElementsAre(1'350'250us));
    EXPECT_THAT(log.channels, ElementsAre("3"));
    EXPECT_THAT(log.warnings, IsEmpty());
    EXPECT_EQ(log.origin, date_of("2002-09-11 16:00:20.682"));
}

TEST(Trc, ReadsVersion2ByItsColumns) {
    expect_frames(
        ";$FILEVERSION=2.0\n",
        {{"1 1.0 DT 0300 Rx 2 11 22", "300#1122"},
         {"1 1.0 FD 0500 Tx 12 " + twelve_spaced, "500##0" + twelve_packed + " T"},
         {"1 1.0 ST Rx 00 00 00 08\n2 1.0 EC Rx 02 02\n3 1.0 ER Rx 04 00 02 00 00", bus_error}});
    expect_frames(";$FILEVERSION=2.1\n;$COLUMNS=N,O,T,B,I,d,R,L,D\n",
                  {{"1 1.0 FB 1 0500 Rx - 9 " + twelve_spaced, "500##1" + twelve_packed},
                   {"1 1.0 FE 1 0500 Rx - 1 11", "500##211"},
                   {"1 1.0 BI 1 0500 Rx - 0", "500##3"},
                   {"1 1.0 DT 1 0500 Rx - 15 01 02 03 04 05 06 07 08", "500#0102030405060708"},
                   {"1 1.0 EV - any text\n2 2.0 RR 1 18EFC034 Rx - 3", "18EFC034#R3"}});
    expect_frames(";$COLUMNS=O,T,I,d,l,D\n", {{"-0.5 dt 0300 rx 1 ff", "300#FF"}});
    EXPECT_EQ(Log{";$STARTTIME=44548.6028595139;\n"}.origin, date_of("2021-12-18 14:28:07.062"));
    expect_unreadable(
        ";$FILEVERSION=2.1\n",
        {"1 1.0 DT 1 0300 Rx - 2 11", "1 1.0 DT 1 0300 Rx - 1 11 22", "1 1.0 XL 1 0300 Rx - 0",
         "1 soon DT 1 0300 Rx - 0", "1 1.0 DT 1 18FECA00 Rx - 12 " + twelve_spaced});
}

const std::string savvycan_header = "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n";
const std::string canedge_header =
    "TimestampEpoch;BusChannel;ID;IDE;DLC;DataLength;Dir;EDL;BRS;ESI;RTR;DataBytes\n";
const std::string python_header = "timestamp,arbitration_id,extended,remote,error,dlc,data\n";

TEST(Csv, ReadsEachToolsRows) {
    expect_frames(
        savvycan_header,
        {{"500000,00000123,false,Rx,0,2,C8,00,00,00,00,00,00,00,", "123#C800"},
         {"1,123,TRUE,Tx,1,1,7", "00000123#07 T"},
         {"1,123,false,Rx,0,12,01,02,03,04,05,06,07,08,09,0A,0B,0C,", "123##0" + twelve_packed}});
    expect_frames("Time Stamp,ID,Extended,Bus,LEN,D1,D2\n",
                  {{"1,18FEF100,false,0,2,11,22", "18FEF100#1122"}});
    expect_frames(canedge_header, {{"1.5;1;123;0;2;2;0;0;0;0;0;C800", "123#C800"},
                                   {"1.5;2;123;1;9;12;1;1;1;0;0;" + twelve_packed,
                                    "00000123##1" + twelve_packed + " T"},
                                   {"1.5;1;123;0;3;3;0;0;0;0;1;", "123#R3"}});
    expect_frames(python_header, {{"1.5,0x123,0,0,0,2,yAA=", "123#C800"},
                                  {"1.5,0x123,1,1,0,4,", "00000123#R4"},
                                  {"1.5,0x0,1,0,1,0,", bus_error},
                                  {"1.5,0x1,0,0,0,12,AQIDBAUGBwgJCgsM", "001##0" + twelve_packed}});
    expect_frames("time_s,channel,id,extended,type,fd,length,data,message,signals\n",
                  {{"1.5,can0,0x123,0,data,1,2,11 22,M,\"a=1, b=\"\"x\"\"\"", "123##01122"}});
    EXPECT_THAT(Log{savvycan_header + "-1500000,1,false,Rx,1,0\n"}.times, ElementsAre(-1500ms));
    EXPECT_THAT(Log{python_header + "2.5e-05,0x1,0,0,0,0,\n"}.times, ElementsAre(25us));
}

TEST(Csv, ReadsTheSameHoweverItWasSaved) {
    for (const std::string text :
         {"Drive 2025-03-04,,\n\nTIMESTAMPEPOCH,id,DataLength,DataBytes\n,,,\n1.5,123,2,c800\n",
          "TimestampEpoch,ID,IDE,DataLength,DataBytes\n1.5,123.0,0.0,2.0,C800\n",
          "sep=;\r\nTimestampEpoch; ID; DataLength; DataBytes;\r\n1,5; 123; 2; C8 00;\r\n",
          "\"DataBytes\"\t\"ID\"\t\"Note\"\t\"DataLength\"\t\"TimestampEpoch\"\n\"C800\"\t\"123\"\t"
          "\"a\tb\"\t2\t1.5\n",
          "TimestampEpoch;ID;DataLength;DataBytes\nID;TimestampEpoch;DataLength;DataBytes\n123;1.5;"
          "2;C800"}) {
        const Log log{text};
        EXPECT_THAT(log.frames, ElementsAre("123#C800")) << text;
        EXPECT_THAT(log.times, ElementsAre(1500ms)) << text;
        EXPECT_THAT(log.warnings, IsEmpty()) << text;
    }
}

TEST(Csv, ReportsWhatASpreadsheetHasSpoilt) {
    expect_unreadable(savvycan_header,
                      {"1.7411E+15,123,false,Rx,0,0", "12.5,123,false,Rx,0,0",
                       "1,1.00E+05,false,Rx,0,0", "1,123,false,Rx,0,12,01,02,03,04,05,06,07,08,",
                       "1,123,maybe,Rx,0,0", "1,1000,FALSE,Rx,0,0"});
    const std::string rounded = "1578922368,0x1,FALSCH,0,0,0,\n";
    const Log log{python_header + rounded + rounded + rounded + rounded};
    EXPECT_EQ(log.frames.size(), 4);
    EXPECT_THAT(log.warnings, ElementsAre(testing::StartsWith("4: the times are whole seconds")));
    expect_unreadable(canedge_header,
                      {"1.5;1;123;0;2;2;0;0;0;0;0;700", "1.74E+09;1;123;0;0;0;0;0;0;0;0;"});
    EXPECT_THAT(
        test::error_of([] { Log{"Drive\nTimestampEpoch;ID;DataLength\n"}; }),
        testing::HasSubstr(
            "f:2: this is nearly the header of CANedge's CSV, but lacks the column databytes"));
    expect_unreadable(python_header,
                      {",0x123,0,0,0,0,", "1.5,0x123,0,0,0,2,y!A=", "1.5,0x123,0,0,0,3,yAA="});
}

const std::string busmaster_header =
    "***BUSMASTER Ver 3.2.2***\n***START DATE AND TIME 4:3:2025 23:59:58:250***\n";

TEST(Busmaster, ReadsEveryKindOfFrameInEitherBase) {
    expect_frames(busmaster_header + "***HEX***\n23:59:59:5000 ",
                  {{"Rx 1 0x123 s 2 C8 00 ", "123#C800"},
                   {"Tx 2 0x123 x 0", "00000123# T"},
                   {"Rx 1 0x123 sr 3 00 00 00", "123#R3"},
                   {"Rx 1 0x123 s-fd 12 " + twelve_spaced, "123##0" + twelve_packed},
                   {"Rx 1 0x0 ERR Bit error", bus_error},
                   {"1 0x18FEF100 0x00FEF1 BROADCAST 00 FF 006 Rx 1 7F", "18FEF100#7F"}});
    expect_frames(busmaster_header + "***DEC***\n",
                  {{"23:59:59:5000 Rx 1 291 s 2 200 016 ", "123#C810"}});
    expect_unreadable(busmaster_header, {"23:59:59:5000 Rx 1 0x123 q 0", "23:59 Rx 1 0x123 s 0"});
}

TEST(Busmaster, FollowsEachOfItsClocks) {
    const auto log = [](const std::string& mode, const std::string& first,
                        const std::string& second) {
        return Log{fmt::format("{}***{} MODE***\n{} Rx 1 0x1 s 0\n{} Rx 1 0x1 s 0\n",
                               busmaster_header, mode, first, second)};
    };
    const Time start = date_of("2025-03-04 23:59:58.250");
    for (const Log& each : {log("SYSTEM", "23:59:59:2500", "00:00:00:2501"),
                            log("ABSOLUTE", "00:00:01:0000", "00:00:02:0001"),
                            log("RELATIVE", "00:00:01:0000", "00:00:01:0001")}) {
        EXPECT_EQ(each.origin.value() + each.times.at(0), start + 1s);
        EXPECT_EQ(each.origin.value() + each.times.at(1), start + 2s + 100us);
    }
}

TEST(Canutils, ReadsTheOlderCandump) {
    expect_frames("", {{"<0x123> [2] c8 00 ", "123#C800"},
                       {"<0x00000123> [0] ", "00000123#"},
                       {"<0x123> [1] 00 remote request", "123#R1"}});
    const std::string header = "interface = can1, family = 29, type = 3, proto = 1\n";
    EXPECT_THAT(Log{header + "<0x123> [0]\n"}.channels, ElementsAre("can1"));
    expect_unreadable(header, {"<0x123> [2] c8", "<0x123> [1] c8 00", "<0x123> [9]"});
}

TEST(TextFormats, GiveOnlyWholeFramesWhereverTheyAreCut) {
    for (const auto& [header, line] : std::vector<std::pair<std::string, std::string>>{
             {";$FILEVERSION=2.1\n", "1 1.000 DT 1 0123 Rx - 2 11 22\n"},
             {"", "1) 1.0 Rx 0123 2 11 22\n"},
             {savvycan_header, "1,123,false,Rx,0,2,11,22\n"},
             {canedge_header, "1.5;1;123;0;2;2;0;0;0;0;0;1122\n"},
             {busmaster_header, "23:59:59:5000 Rx 1 0x123 s 2 11 22\n"},
             {"", "<0x123> [2] 11 22\n"}}) {
        for (std::size_t cut = 1; cut < line.size(); ++cut) {
            const Log log{fmt::format("{}{}{}", header, line, line.substr(0, cut))};
            const bool whole = cut == line.size() - 1;
            EXPECT_EQ(log.frames, Lines(whole ? 2 : 1, "123#1122")) << line.substr(0, cut);
            EXPECT_EQ(log.unread, whole ? 0 : 1) << line.substr(0, cut);
        }
    }
}

}  // namespace
}  // namespace liftbench
