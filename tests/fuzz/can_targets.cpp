#include "can_targets.hpp"

#include <array>
#include <cstdlib>

#include <liftbench/bench/inspect/frame_filter.hpp>
#include <liftbench/bench/inspect/frame_json.hpp>
#include <liftbench/bench/inspect/frame_text.hpp>
#include <liftbench/bench/inspect/traffic_counts.hpp>
#include <liftbench/can_db/host/dbc/reader.hpp>
#include <liftbench/can_db/host/log/log_reader.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>

#include "support/files.hpp"

namespace liftbench::fuzz {
namespace {

using namespace std::string_literals;

constexpr std::string_view sample_dbc = R"(VERSION ""
NS_ :
    CM_
BS_:
BU_: A B
VAL_TABLE_ T 1 "one" ;
BO_ 291 Short: 8 A
 SG_ page M : 0|2@1+ (1,0) [0|3] "" B
 SG_ inner m1M : 15|4@0- (0.5,-1E2) [0|0] "V" A,B
 SG_ real m0 : 32|32@1- (1,0) [0|0] "" B
BO_ 2566844672 Long: 64 B
 SG_ wide : 7|130@0- (2,0) [0|0] "" A // a note
CM_ SG_ 291 page "Two \"
lines";
BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","ExtendedCAN_FD","J1939PG";
BA_DEF_DEF_ "VFrameFormat" "J1939PG";
BA_ "GenMsgCycleTime" BO_ 291 2.5;
BA_ "Baudrate" 500;
BA_ "SystemSignalLongSymbol" SG_ 291 real "longer";
VAL_ 291 inner -1 "less" 0 "=none" ;
VAL_ 291 page T;
SIG_VALTYPE_ 291 real : 1;
SG_MUL_VAL_ 291 real inner 0-3, 15-15;
)";

/// In every form. Nothing that a user wrote may come out as a terminal's command.
void show(const LogFrame& frame, const dbc::Database& database, bench::FrameJson& json) {
    std::string out;
    const dbc::Message* message = database.find(frame.id);
    bench::append_frame_line(out, frame, message);
    json.append(out, frame, message);
    if (message != nullptr) bench::append_comments(out, *message);
    for (const CsvRows rows : {CsvRows::frames, CsvRows::signals})
        csv_writer(database, rows)->write(out, frame);
    if (out.find_first_of("\x1b\r\0"s) != std::string::npos) std::abort();
}

/// Whether `read` neither warns nor refuses.
template <typename Read>
bool is_clean(Read read) {
    bool clean = true;
    const Warn warn = [&](const Location&, const std::string&) { clean = false; };
    return test::error_of([&] { read(warn); }) == "no error" && clean;
}

}  // namespace

bool dbc_file(const std::string& input) {
    return is_clean([&](const Warn& warn) {
        const dbc::Database database = dbc::parse(input, "f", warn);
        bench::FrameJson json;
        for (const dbc::Message& message : database.messages()) {
            for (const std::uint8_t length : std::array<std::uint8_t, 3>{1, 8, 64}) {
                LogFrame frame{{.id = message.id, .length = length}, Time{0}, "can0"};
                frame.data.fill(length == 8 ? 0xF1 : 0xFF);
                show(frame, database, json);
            }
        }
    });
}

std::vector<std::string> dbc_seeds() { return {std::string{sample_dbc}}; }

bool log_file(const std::string& input) {
    static const test::TempDir folder;
    static const dbc::Database database = dbc::parse(sample_dbc, "f", {});
    return is_clean([&](const Warn& warn) {
        LogReader reader{std::make_unique<LogInput>(folder.write("f", input), nullptr),
                         {.delta_times = input.size() % 8 == 0, .database = &database},
                         warn};
        const std::array writers{candump_writer(), asc_writer(), pcapng_writer()};
        bench::FrameFilter changes{database, {}, true};
        bench::FrameJson json;
        bench::TrafficCounts counts{500'000, 2'000'000};
        std::string out;
        for (LogFrame frame; reader.next(frame); out.clear()) {
            show(frame, database, json);
            counts.add(frame, changes.passes(frame, database.find(frame.id)));
            for (const auto& writer : writers) {
                if (out.empty()) writer->begin(out, frame.time, reader.origin());
                writer->write(out, frame);
                out.clear();
            }
        }
    });
}

std::vector<std::string> log_seeds() {
    return {R"(date Die Mär 5 01:02:03.400 pm 2019
base dec  timestamps relative
Begin Triggerblock Tue Mar 5 13:02:03 2019
0.0 Start of measurement
0.1 1 291 Rx d 2 1 255 Length = 1 ID = 291
0,2 2 Short Tx r 8
0.3 1 ErrorFrame
0.4 CANFD 1 Rx 18fef100x Long 1 0 9 12 00 01 02 03 04 05 06 07 08 09 0a 0b 1 2 3000
0.5 CAN 1 Status:chip status
End TriggerBlock
)",
            // Gzip, with one block that is stored as it is, and so can be mutated.
            "\x1f\x8b\x08\0\0\0\0\0\0\0\0\x10\0\xef\xff(1.5) can0 123#\n"s,
            "\xff\xfe"
            "1\0002\0003\0#\0\n\0"s,
            "(1700000000.100000) can0 123#1122334455667788_F T\n"
            "(1700000000.2) can1 18FEF117##3001122334455667788\n"
            " (2024-05-01 12:00:00.000100)  \x1b[1mcan0\x1b[0m  RX B -  123  [02]  22`11\n"
            "  can0  20000204   [8]  00 08 00 00 00 00 60 00   ERRORFRAME\n\tcontroller-problem\n"
            "  can0  123   [1]  remote request\n123#R3\n"};
}

}  // namespace liftbench::fuzz
