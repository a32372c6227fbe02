#include "targets.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <google/protobuf/util/delimited_message_util.h>
#include <recording.pb.h>
#include <zstd.h>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/config/scenario_file.hpp>
#include <liftbench/bench/os/data_files.hpp>
#include <liftbench/bench/results/recorder.hpp>
#include <liftbench/bench/results/recording_reader.hpp>
#include <liftbench/bench/results/recording_text.hpp>
#include <liftbench/bench/results/result_text.hpp>
#include <liftbench/bench/run/run.hpp>
#include <liftbench/bench/spec/condition.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/plant/people/pass_file.hpp>
#include <liftbench/plant/sim/channels/transport.hpp>
#include <liftbench/plant/sim/channels/write_token.hpp>

#include "board_targets.hpp"
#include "can_targets.hpp"
#include "support/files.hpp"
#include "support/lift_run.hpp"

namespace liftbench::fuzz {
namespace {

using namespace bench;
using Seeds = std::vector<std::string>;

const RunSpec& course() {
    static const RunSpec spec = resolve(of_lift());
    return spec;
}

std::filesystem::path saved(const std::string& name, const std::string& bytes) {
    static const test::TempDir folder;
    return folder.write(name, bytes);
}

std::string contents(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream{path, std::ios::binary}.rdbuf();
    return bytes.str();
}

template <const DataKind& Kind>
Seeds shipped() {
    Seeds seeds;
    for (const std::string& name : shipped_names(Kind))
        seeds.push_back(contents(shipped_file(Kind, name)));
    return seeds;
}

template <typename Action>
bool succeeds(Action action) {
    return test::error_of(action) == "no error";
}

RunSpec scenario_in(const std::filesystem::path& file) {
    BenchCache cache;
    return load_scenarios(file, "s", of_lift(), cache).front();
}

/// What was accepted must also start. Nothing runs that would open a socket or start a program.
void run_briefly(RunSpec spec) {
    if (spec.realtime || spec.bench.has(Placement::emulated)) return;
    spec.duration = 50ms;
    const Result result = run(spec);
    to_json(result);
    summarise(result);
}

bool passengers(const std::string& input) {
    return succeeds([&] { plant::read_pass_file(saved("f.pass", input), building_of(course())); });
}

Seeds passenger_seeds() {
    Seeds seeds = shipped<passenger_files>();
    saved("part.pass", "+1s 3 FRONT 1 BACK");
    seeds.insert(seeds.end(),
                 {"0s 0 FRONT 2 BACK;x\n#INCLUDE part.pass\n",
                  "Title\r\ntime (s),from,hallway,to,hallway\r\n1.5,1,front,7,back\r\n"});
    return seeds;
}

bool scenario(const std::string& input) {
    return succeeds([&] { run_briefly(scenario_in(saved("s.yaml", input))); });
}

Seeds scenario_seeds() {
    Seeds seeds = shipped<scenario_files>();
    seeds.emplace_back(R"(start: {position: 12.5m}
passengers: [0s 0 FRONT 2 BACK]
monitors: {lantern: warn}
faults: [&f {delay: "*", by: 3ms, from: 1ms, for: 9ms}, *f, {bus_errors: drive, percent: 50},
         {babble: hall, every: 1ms}, {power_off: car, availability: 50%, mttr: 2ms}]
steps: [{send: DesiredFloor, fields: {floor: 3}}, send: 123#00, {force: 1m/s, for: 1ms}, slip: 1mm,
        {stick: DoorMotor_*, at: OPEN, for: 2ms}, {clock_drift: drive, by: 2%}, reset: drive,
        {expect: plant.position_m > 12.5, within: 5ms}, {load: 1lb, for: 1ms}, wait: 1ms])");
    return seeds;
}

bool settings(const Options& options) {
    return succeeds([&] { run_briefly(resolve(of_lift(options))); });
}

bool building_file(const std::string& input) {
    return settings({.building = saved("building.yaml", input)});
}

bool bench_file(const std::string& input) {
    return settings({.bench = saved("bench.yaml", input)});
}

Seeds bench_seeds() {
    Seeds seeds = shipped<bench_files>();
    seeds.emplace_back(
        "nodes: {mine: {controllers: [DoorControl_Front_*], number: 9, jitter: 1ms,\n"
        "               periods: {DoorMotor: events}}}");
    seeds.emplace_back(
        "nodes: {drive: {board: blue-pill, image: a.elf, wires: /dev/x, flash: {via: serial}},\n"
        "        hall: {port: can0, wires: bus, commands: {power_off: [a], power_on: [b]}}}");
    return seeds;
}

/// The input is a bench file and a scenario, with a line of `---` between them, on a fixed DBC.
bool network(const std::string& input) {
    saved("car.dbc", R"(BU_: ECM BCM
BO_ 256 Engine: 8 ECM
 SG_ Crc : 0|8@1+ (1,0) [0|0] "" BCM
 SG_ Alive : 8|4@1+ (1,0) [0|0] "" BCM
 SG_ Rpm : 23|16@0- (0.25,0) [0|8000] "rpm" BCM
 SG_ Page M : 32|2@1+ (1,0) [0|0] "" BCM
 SG_ Gear m0 : 40|3@1+ (1,0) [0|3] "" BCM
 SG_ Oil m1 : 40|24@1+ (1,-40) [0|0] "s" BCM
BO_ 2147484160 Wide: 24 BCM
 SG_ Key : 0|128@1+ (1,0) [0|0] "" ECM
BA_ "GenMsgDelayTime" BO_ 256 1;
VAL_ 256 Gear 1 "DRIVE";
)");
    saved("t.log", "(1.000) body 100#01\n(1.002) body 123##1AA\n");
    const std::size_t split = std::min(input.find("\n---\n"), input.size());
    const Options options = of_lift({.bench = saved("bench.yaml", input.substr(0, split))});
    return succeeds([&] {
        BenchCache cache;
        run_briefly(
            load_scenarios(saved("s.yaml", input.substr(split)), "s", options, cache).front());
    });
}

Seeds network_seeds() {
    return {R"(buses: {body: {dbc: car.dbc, bitrate: 500k, data_bitrate: 2M}, raw: {bitrate: 125k}}
messages:
  Engine: {period: 2ms, counter: {signal: Alive, max: 9}, start: {Rpm: 800},
           checksum: {signal: Crc, kind: e2e-p1, data_id: 0x123, id_mode: nibble}}
rules: [{when: age(bus.Engine) > 3ms, then: body.Engine.Gear == DRIVE, within: 1ms}]
---
matrix: {rpm: [900]}
steps: [{set: Engine Rpm=$rpm Oil=5, over: 2ms, for: 3ms}, set: Wide Key=0x0102, play: t.log,
        {corrupt: Engine, part: skip, frames: 2}, {stick: Engine.Rpm, at: -1, for: 2ms},
        {expect_frame: "100#??*", within: 9ms}, {unplug: ECM, for: 2ms}, {short: raw, for: 1ms},
        send: raw.123#00, {silence: "*", for: 1ms}, {expect_no_frame: Wide, for: 2ms},
        expect: count(bus.Engine) > 1])",
            R"(dbc: car.dbc
bitrate: 1M
nodes: {BCM: {placement: absent}, Other: {placement: simulated, sends: [Engine]}}
messages: {"*": {checksum: {signal: Crc, kind: crc, poly: 0x1D, reflect: true, with_id: true}}}
---
steps: [{send: Engine Page=1 Oil=0, every: 1ms}, reset: Other, wait: 5ms])",
            R"(dbc: car.dbc
bitrate: 500k
connect: {bus.Engine.Rpm: -(bus.Engine.Alive - 20) * 2.5, bus.Engine.Gear: not bus.Engine.Crc}
---
steps: [set: Engine Alive=3, wait: 5ms])",
            R"(dbc: car.dbc
messages: {Engine: {period: 10ms, checksum: {signal: Crc, kind: xor}}}
map: {CarWeight: Engine.Rpm * 0.5 + 0, CarWeightAlarm: {signal: Engine.Alive, values: {true: 9, false: 6}}}
---
steps: [{stick: CarWeight, at: 90lb, for: 5ms}, {corrupt: CarWeightAlarm, part: length, for: 9ms},
        wait: 9ms])"};
}

/// The small languages within a file: conditions, message values with their quantities, and frames.
bool values(const std::string& input) {
    bool accepted = succeeds([&] {
        Condition{input, course().signal_scope(), {}}.judge([](const Signal&) { return 1.0; });
    });
    accepted = succeeds([&] { parse_frame(input, {}); }) || accepted;
    for (const Type type : {Type::desired_floor, Type::drive_speed, Type::desired_dwell})
        accepted = succeeds([&] {
                       parse_value(*course().messages->find(network_id(type, 0)), input, {});
                   }) ||
                   accepted;
    return accepted;
}

Seeds value_seeds() {
    return {"not (bus.Level_* or wire.Drive.speed >= SLOW) and 1m < plant.position_m <= 2,5 m",
            "bus.CarLevelPosition != plant.position_m || bus.Drive.age > 1e2ms",
            "floor=3, hallway=FRONT",
            "250 mm/s UP",
            "00000123#11.22",
            "123#R3"};
}

bool reads_whole(const std::string& bytes) {
    bool whole = false;
    succeeds([&] {
        std::istringstream in{bytes};
        RecordingReader reader{in, "r", lift_type()};
        std::array forms{RecordingText{reader.header(), false},
                         RecordingText{reader.header(), true}};
        for (const RecordingText& form : forms) form.header_lines();
        while (const std::optional<recorded::Entry> entry = reader.next()) {
            for (RecordingText& form : forms) form.line(*entry);
        }
        whole = reader.ending() == RecordingReader::Ending::whole;
    });
    return whole;
}

const std::string& sample_recording() {
    static const std::string bytes = [] {
        const RunSpec spec = scenario_in(
            saved("r.yaml",
                  "passengers: [0s 0 FRONT 2 BACK]\nduration: 6ms\n"
                  "steps: [{bus_errors: drive, percent: 50}, reset: car, press: CarCall_3_Front]"));
        Recorder recorder{saved("r.lbr", ""), spec};
        recorder.finish(run(spec, std::array<Observer*, 1>{&recorder}));
        return contents(saved("r.yaml", "").replace_extension("lbr"));
    }();
    return bytes;
}

/// The sample's records, with `change` applied to each batch.
template <typename Change>
std::string with_batches(Change change) {
    std::istringstream in{sample_recording().substr(recorded::magic.size())};
    google::protobuf::io::IstreamInputStream records{&in};
    std::ostringstream out;
    out << recorded::magic;
    for (recording::Record record;
         google::protobuf::util::ParseDelimitedFromZeroCopyStream(&record, &records, nullptr);
         record.Clear()) {
        if (record.has_batch_zstd()) change(*record.mutable_batch_zstd());
        google::protobuf::util::SerializeDelimitedToOstream(record, &out);
    }
    return out.str();
}

/// A fuzzer cannot see through compression, so the input also serves as a batch before that.
bool recording_file(const std::string& input) {
    return reads_whole(input) || reads_whole(with_batches([&](std::string& packed) {
               packed.resize(ZSTD_compressBound(input.size()));
               packed.resize(
                   ZSTD_compress(packed.data(), packed.size(), input.data(), input.size(), 1));
           }));
}

Seeds recording_seeds() {
    Seeds seeds{sample_recording()};
    with_batches([&](const std::string& packed) {
        std::string& plain =
            seeds.emplace_back(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
        ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
    });
    return seeds;
}

using Sent = std::vector<std::variant<double, std::optional<std::string>>>;

/// Each packet follows a byte with its length.
bool packets(const std::string& input) {
    sim::Channels channels;
    sim::ChannelReceiver receiver{channels};
    receiver.receive<Sent>("x");
    try {
        const sim::Bytes bytes{input.begin(), input.end()};
        for (std::span rest{bytes}; !rest.empty();) {
            const std::size_t length = std::min<std::size_t>(rest.front(), rest.size() - 1);
            receiver.accept(rest.subspan(1, length));
            rest = rest.subspan(1 + length);
        }
    } catch (const sim::MalformedPacket&) {
        return false;
    }
    return true;
}

Seeds packet_seeds() {
    Seeds seeds;
    for (const sim::Transport transport : {sim::Transport::regular, sim::Transport::bulk}) {
        sim::Channels channels;
        sim::ChannelSender sender{channels, 100};
        sender.send<Sent>("x");
        sim::WriteToken<Sent> writer{
            channels, "x", {.packing = sim::Packing::difference, .transport = transport}};
        for (int i = 0; i < 3; ++i) writer.write(1s * i, {1.0 * i, std::string(40, 'x')});
        std::string& seed = seeds.emplace_back();
        while (const std::optional<sim::Bytes> packet = sender.next_packet()) {
            seed += static_cast<char>(packet->size());
            seed.append(packet->begin(), packet->end());
        }
    }
    return seeds;
}

}  // namespace

std::span<const Target> targets() {
    static constexpr auto all = std::to_array<Target>({
        {"passengers", passengers, passenger_seeds},
        {"scenario", scenario, scenario_seeds},
        {"building", building_file, shipped<building_files>},
        {"bench", bench_file, bench_seeds},
        {"network", network, network_seeds},
        {"values", values, value_seeds},
        {"recording", recording_file, recording_seeds},
        {"packets", packets, packet_seeds},
        {"image", image, image_seeds},
        {"bootloader", bootloader, bootloader_seeds},
        {"dbc", dbc_file, dbc_seeds},
        {"log", log_file, log_seeds},
        {"blf", log_file, blf_seeds},
        {"pcap", log_file, pcap_seeds},
        {"trc", log_file, trc_seeds},
        {"csv", log_file, csv_seeds},
        {"busmaster", log_file, busmaster_seeds},
        {"canutils", log_file, canutils_seeds},

    });
    return all;
}

}  // namespace liftbench::fuzz
