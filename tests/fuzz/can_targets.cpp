#include "can_targets.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <type_traits>

#include <liftbench/bench/inspect/frame_filter.hpp>
#include <liftbench/bench/inspect/frame_json.hpp>
#include <liftbench/bench/inspect/frame_text.hpp>
#include <liftbench/bench/inspect/traffic_counts.hpp>
#include <liftbench/can_db/host/dbc/reader.hpp>
#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/log_reader.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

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
template <typename What>
void show(const What& what, const dbc::Message* message, bench::FrameJson& json) {
    std::string out;
    bench::append_line(out, what, message);
    json.append(out, what, message);
    if (message != nullptr) bench::append_comments(out, *message);
    for (const CsvRows rows : {CsvRows::frames, CsvRows::signals}) {
        if constexpr (std::is_same_v<What, Transfer>) {
            csv_writer(rows)->write_transfer(out, what, message);
        } else {
            csv_writer(rows)->write(out, what, message);
        }
    }
    if (out.find_first_of("\x1b\r\0"s) != std::string::npos) std::abort();
}

/// What the rest of the program takes for granted of any frame.
void require_sound(const LogFrame& frame) {
    const auto spare = std::span{frame.data}.subspan(frame.bytes().size());
    if (frame.length > (frame.fd ? 64 : 8) || std::ranges::count(spare, 0) != std::ssize(spare) ||
        abs(frame.time) > latest_log_time || (frame.fd && frame.id.is_remote()))
        std::abort();
}

/// One frame of each kind, as this writer has them.
std::string sample_log(const std::unique_ptr<LogWriter>& writer) {
    std::string bytes;
    writer->begin(bytes, -1s, 1'700'000'000s);
    writer->write(bytes, {{FrameId::standard(0x123), 8}, -1s, "can0"}, nullptr);
    writer->write(bytes, {{FrameId::standard(0x123).as_remote(), 3}, 1s, "can1", true, true},
                  nullptr);
    writer->write(bytes, {{FrameId::extended(0x18FEF117), 12, 0, true, true}, 2s, "can0"}, nullptr);
    writer->write(bytes, {{FrameId::from_raw(0x20000080), 8}, 3s, "can0"}, nullptr);
    writer->end(bytes);
    return bytes;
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
        static const test::TempDir folder;
        const dbc::Database database =
            dbc::read(folder.write("f", input), "UTF-8", warn, input.size() % 4 == 0);
        bench::FrameJson json;
        for (const dbc::Message& message : database.messages()) {
            for (const std::uint8_t length : std::array<std::uint8_t, 3>{1, 8, 64}) {
                LogFrame frame{{.id = message.id, .length = length}, Time{0}, "can0"};
                frame.data.fill(length == 8 ? 0xF1 : 0xFF);
                show(frame, &message, json);
            }
        }
    });
}

std::vector<std::string> dbc_seeds() { return {std::string{sample_dbc}}; }

bool log_file(const std::string& input) {
    static const test::TempDir folder;
    static const dbc::Database database = dbc::parse(sample_dbc, "f", {});
    return is_clean([&](const Warn& warn) {
        const auto reader = read_log(
            std::make_unique<LogInput>(folder.write("f", input), nullptr),
            {.stamps = input.size() % 8 == 0 ? Stamps::deltas : Stamps::unknown,
             .database = [](std::string_view) -> const dbc::Database& { return database; }},
            warn);
        // Preparing to pack a BLF file takes longer than reading most inputs.
        const std::array writers{candump_writer(), asc_writer(), pcapng_writer(),
                                 input.size() % 16 == 0 ? blf_writer() : trc_writer()};
        bench::FrameFilter changes{{&database}, {}, true};
        bench::FrameJson json;
        bench::TrafficCounts counts{
            [](std::string_view) { return bench::TrafficCounts::Bitrates{500'000, 2'000'000}; }};
        const Reassembler::Listener listener{[&](const Transfer& transfer) {
                                                 if (transfer.data.size() != transfer.length)
                                                     std::abort();
                                                 show(transfer, database.find(transfer.head.id),
                                                      json);
                                                 counts.add(transfer);
                                             },
                                             [](const Transfer&, std::string_view) {}};
        const std::array reassemblers{j1939_reassembler(listener), isotp_reassembler(listener)};
        std::string out;
        bool first = true;
        for (LogFrame frame; reader->next(frame); first = false) {
            require_sound(frame);
            const dbc::Message* message = database.find(frame.id);
            show(frame, message, json);
            counts.add(frame, changes.passes(frame, frame.bytes(), message));
            for (const auto& reassembler : reassemblers) reassembler->take(frame);
            for (const auto& writer : writers) {
                if (first) writer->begin(out, frame.time, reader->origin());
                writer->write(out, frame, message);
            }
        }
        for (const auto& writer : writers) writer->end(out);
    });
}

std::vector<std::string> log_seeds() {
    const std::string transfers =
        "1CECFF17#200A0002FF00F1FE\n1CEBFF17#0111223344556677\n1CEBFF17#0211223344556677\n"
        "1CEC2117#100A0002FF00EF00\n1CEC1721#110201FFFF00EF00\n1CEB2117#"
        "0111223344556677\n1CEC1721#FF01FFFFFF00EF00\n"
        "7E0#037F2231\n7E8#100862F190414243\n7E0#300000\n7E8#214445\n";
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
            transfers,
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

// Objects that are stored, or lie outside any container, can be mutated.
std::vector<std::string> blf_seeds() {
    std::string objects;
    for (const std::uint32_t type : {1U, 73U, 100U, 101U, 65U}) {
        put(objects += "LOBJ", std::uint16_t{32}, std::uint16_t{1}, 80U, type, 2U, 0U,
            std::int64_t{1000});
        objects += "\1\0\0\x08\x23\1\0\0\0\0\0\0\0\x11\x0c"s + std::string(33, '\0');
    }
    const std::string packed = sample_log(blf_writer());
    std::string stored = packed.substr(0, 144) + "LOBJ";
    put(stored, std::uint16_t{16}, std::uint16_t{1},
        static_cast<std::uint32_t>(32 + objects.size()), 10U, std::uint64_t{0}, std::uint64_t{0});
    return {packed, packed.substr(0, 144) + objects, stored + objects};
}

std::vector<std::string> pcap_seeds() {
    std::vector<std::string> seeds{sample_log(pcapng_writer())};
    const std::string frame = "\0\0\0\0\1\0\0\0\x11\0\0\0\0\0\0\0"s;
    for (const auto& [link, header] : {std::pair{113U, std::string(15, '\0') + '\x0c'},
                                       {276U, "\0\x0d"s + std::string(18, '\0')},
                                       {252U, "\0\x0c\0\5canfd\0\0\0\0"s},
                                       {227U, ""}}) {
        const auto size = static_cast<std::uint32_t>(header.size() + frame.size());
        put(seeds.emplace_back(), 0xA1B2C3D4U, 0x00040002U, std::uint64_t{0}, 65535U, link, 1U, 2U,
            size, size);
        (seeds.back() += header) += frame;
    }
    return seeds;
}

std::vector<std::string> trc_seeds() {
    return {sample_log(trc_writer()),
            ";$FILEVERSION=2.0\n1 1.0 FD 0123 Rx 1 11\n2 1.0 ST Rx 00 00 00 08\n",
            ";  Start time: 11.09.2002 16:00:20.682\n1) 1841 0123 2 11 22\n2) 1842 0008 4 ERROR 00 "
            "19 08 08\n"
            "3) 1843.5 Tx 00000123 3 RTR\n4) 1844.500 1 Warng FFFFFFFF - 4 00 00 00 04 BUSLIGHT\n"};
}

std::vector<std::string> csv_seeds() {
    return {sample_log(csv_writer(CsvRows::frames)),
            "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2\n500000,00000123,false,Rx,0,2,C8,00,\n",
            "TimestampEpoch;BusChannel;ID;IDE;DataLength;Dir;EDL;BRS;ESI;RTR;DataBytes\n1,5;1;"
            "\"123\";0;2;0;1;1;0;0;C800\n",
            "timestamp,arbitration_id,extended,remote,error,dlc,data\n1e-05,0x123,0,0,0,2,yAA=\n"};
}

std::vector<std::string> busmaster_seeds() {
    const std::string start =
        "***BUSMASTER Ver 3***\n***START DATE AND TIME 4:3:2025 14:10:0:0***\n";
    return {start +
                "***HEX***\n***SYSTEM MODE***\n14:10:00:5000 Rx 1 0x123 s-fd 2 C8 "
                "00\n00:10:00:6000 Tx 1 0x0 ERR\n"
                "00:10:00:7000 1 0x18FEF100 0xFEF1 DATA 00 FF 6 Rx 1 7F\n",
            start + "***DEC***\n***RELATIVE MODE***\n00:00:00:5000 Rx 1 291 xr 2\n" + start +
                "***ABSOLUTE MODE***\n00:00:00:5000 Rx 1 291 s 1 200\n"};
}

std::vector<std::string> canutils_seeds() {
    return {
        "interface = can0, family = 29\n<0x123> [2] c8 00\n<0x18fef100> [1] 00 remote request\n"};
}

}  // namespace liftbench::fuzz
