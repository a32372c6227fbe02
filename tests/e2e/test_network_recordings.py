"""Recordings of a bench without the lift, in `show`, `export`, `sniff`, `analyze` and `replay`."""

import json
import random
import re
import shutil
import zlib
from pathlib import Path

import pytest
import zstandard

from gateway_bench import build_library, write_gateway_bench
from images import SET_UP, bare
from test_report import schema  # noqa: F401

DRIVE = """
bench: bench.yaml
steps:
  - wait: 100ms
  - set: EngineData Rpm=900 Gear=DRIVE
  - set: Cells Volts=3.71 Heat=-45.5 Ratio=0.3 Serial=18446744073709551615
  - wait: 200ms
"""
FAULTS = [
    "{unplug: Gateway, for: 300ms}", "{unplug: Engine, for: 300ms}", "{short: power, for: 80ms}",
    "{corrupt: Status, part: counter, frames: 3}", "{corrupt: Status, part: length, for: 100ms}",
    "{stick: Display.Rpm, at: 12, for: 100ms}", "{stick: EngineData.Rpm, at: 12, for: 100ms}",
    "{silence: EngineData, for: 200ms}", "{reset: Gateway}", "{delay: Status, by: 7ms, for: 90ms}",
    "{bus_errors: Gateway, percent: 30, for: 200ms}", "{drop: '*', percent: 30, for: 200ms}",
    "{unplug: Gateway, for: 95ms}\n  - {delay: Status, by: 19ms, for: 200ms}"]

# It says nothing until it is asked, and then answers once, or with AGAIN twice.
ECHO = """
#include <liftbench/firmware/abi.h>
static const LiftbenchHost* host;
static LiftbenchFrame answer;
static LiftbenchTime again = LIFTBENCH_NEVER;
uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }
bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* given) {
    host = given;
    host->listen(host->context, 0x100);
    return true;
}
void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    answer = *frame;
    answer.id = 0x101;
    host->send(host->context, &answer, false);
    if (AGAIN) again = now + 100 * LIFTBENCH_MS;
    host->request_poll(host->context);
}
void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {}
void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) {}
LiftbenchTime liftbench_poll(LiftbenchTime now) {
    if (now < again) return again;
    host->send(host->context, &answer, false);
    return again = LIFTBENCH_NEVER;
}
"""

# At 250 kbit/s, it sends each byte from its serial port as a frame.
TELETYPE = SET_UP + """
    REG(0x40006400) = 0x40;
    REG(0xE000E014) = 3999;
    REG(0xE000E010) = 7;
    for (;;) {
        __asm__ volatile("wfi");
        if (!(REG(0x40004400) & 0x20)) continue;
        REG(0x40006588) = REG(0x40004404) + SHIFT;
        REG(0x40006584) = 1;
        REG(0x40006580) = 256 << 21 | 1;
    }
"""


@pytest.fixture(scope="module")
def bench_files(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gateway")
    write_gateway_bench(program, folder)
    return folder


@pytest.fixture
def record(liftbench, bench_files, tmp_path):
    shutil.copytree(bench_files, tmp_path, dirs_exist_ok=True)

    def run(scenario=DRIVE, *options, expect=0):
        (tmp_path / "s.yaml").write_text(scenario)
        liftbench("run", "s.yaml", "--out", "out", *options, expect=expect)
        return "out/recording.lbr"
    return run


def shown(liftbench, recording):
    return list(map(json.loads, liftbench("show", recording, "--json").stdout.splitlines()))


def records(schema, path):  # noqa: F811
    data, at = Path(path).read_bytes(), 8
    while at < len(data):
        size = shift = 0
        while True:
            size, shift, at = size | (data[at] & 127) << shift, shift + 7, at + 1
            if data[at - 1] < 128:
                break
        yield schema.Record.FromString(data[at:at + size])
        at += size


def test_a_recording_is_decoded_without_its_dbc_files(liftbench, record, sniff, tmp_path):
    recording = record(DRIVE, "--trace", "t.log")
    by_bench = sniff("t.log", "--bench", "bench.yaml")
    by_files = sniff("t.log", "--dbc", "body=body.dbc", "--dbc", "power=power.dbc")
    for name in ("body.dbc", "power.dbc", "bench.yaml"):
        (tmp_path / name).unlink()

    def content(frames):
        return [{**frame, "time_s": None} for frame in frames]
    assert content(sniff(recording)) == content(by_bench) == content(by_files)
    assert {(frame["channel"], frame["message"]) for frame in by_bench if frame["id"] == 256} == {
        ("body", "Display"), ("power", "EngineData")}
    liftbench("export", recording, "again.log")
    assert (tmp_path / "again.log").read_text() == (tmp_path / "t.log").read_text()

    header, *entries = shown(liftbench, recording)
    assert header["version"] == 2 and "building" not in header
    assert [tuple(bus.values()) for bus in header["buses"]] == [
        ("body", "body", 125000, 0), ("power", "power", 500000, 2000000)]
    assert {node["name"]: (node["placement"], node["buses"]) for node in header["nodes"]} == {
        "Gateway": ("builtin", ["body", "power"]), "Dash": ("simulated", ["body"]),
        "Engine": ("simulated", ["power"])}
    last = {entry.get("message"): entry for entry in entries}
    assert [last["Cells"][key] for key in ("bus", "fd", "brs", "length")] == [
        "power", True, True, 64]
    assert (last["Status"]["fd"], last["Status"]["brs"]) == (True, False)
    text = liftbench("show", recording).stdout
    assert "Page=1, Heat=-45.5 degC, Ratio=0.3, Serial=18446744073709551615" in text
    assert "Rpm=900 rpm, Gear=DRIVE" in text and "power 120##1" in text
    assert not re.search("building|passenger|lift", text)
    assert re.search("first line\n.*second line",
                     liftbench("sniff", recording, "--comments").stdout)


def test_errors_and_altered_frames_are_recorded_on_their_bus(liftbench, record):
    entries = shown(liftbench, record(DRIVE + """
  - {unplug: Dash, for: 60ms}
  - {stick: Display.Rpm, at: 12, for: 30ms}
  - wait: 200ms
"""))
    assert {(entry["bus"], entry["sender"]) for entry in entries
            if entry.get("cause") == "unacknowledged"} == {("body", 'node "Dash"')}
    place = [entry["type"] for entry in entries].index("unaltered")
    assert [entry["value"] for entry in entries[place:place + 2]] == [
        "Rpm=900 rpm, Lost=0", "Rpm=12 rpm, Lost=0"]


def test_only_what_version_1_cannot_hold_is_written_as_version_2(liftbench, tmp_path):
    def version(steps, *options):
        (tmp_path / "s.yaml").write_text(f"steps: [{steps}, wait: 50ms]")
        liftbench("run", "s.yaml", "--out", "out", *options)
        return shown(liftbench, "out/recording.lbr")
    assert version("wait: 1ms")[0]["version"] == 1
    assert version("{unplug: hall, for: 10ms}")[0]["version"] == 2
    header, *entries = version(f"send: '123##1{'AB' * 64}'", "--data-bitrate", "1M")
    assert header["version"] == 2
    assert [entry["data"] for entry in entries if entry.get("fd")] == ["AB" * 64]


def test_a_dbc_far_larger_than_a_record_is_recorded_whole(liftbench, sniff, tmp_path,
                                                          schema):  # noqa: F811
    chance = random.Random(1)
    lines = ['VERSION ""', "BU_: A"]
    for number in range(3000):
        lines.append(f"BO_ {2**31 + number} M{number}: 8 A")
        lines += [f' SG_ S{byte}_{chance.randbytes(40).hex()} : {8 * byte}|8@1+ (1,0) [0|0] "" A'
                  for byte in range(8)]
    last = lines[-1].split()[1]
    lines.append(f'VAL_ {2**31 + 2999} {last} 7 "SEVEN";')
    (tmp_path / "big.dbc").write_text("\n".join(lines) + "\n")
    (tmp_path / "s.yaml").write_text(f"steps: [set: M2999 {last}=SEVEN, wait: 10ms]")
    liftbench("run", "s.yaml", "--dbc", "big.dbc", "--bitrate", "500k", "--out", "out")
    sizes = [len(zstandard.decompress(each.definitions_zstd))
             for each in records(schema, tmp_path / "out/recording.lbr") if each.definitions_zstd]
    assert sum(sizes) > 2**21 > max(sizes)
    assert [frame["labels"] for frame in sniff("out/recording.lbr")] == [{last: "SEVEN"}]

    (tmp_path / "cut.lbr").write_bytes((tmp_path / "out/recording.lbr").read_bytes()[:200_000])
    assert "cut short within its header" in liftbench("show", "cut.lbr", expect=2).stderr


@pytest.mark.parametrize("definitions", [
    {"messages": [{"id": 1, "bus": 1}]},
    {"messages": [{"id": 1, "node": 0}]},
    {"messages": [{"id": 1, "signals": 1}]},
    {"messages": [{"id": 1}, {"id": 1}]},
    {"messages": [{"id": 1, "signals": 1}], "signals": [{"bits": 0}]},
    {"messages": [{"id": 1, "signals": 1}], "signals": [{"bits": 8, "labels": 1}]},
    {"messages": [{"id": 1, "signals": 2}],
     "signals": [{"bits": 8, "multiplexer": 1}, {"bits": 8, "multiplexer": 0}]}])
def test_definitions_that_no_bench_has_are_refused(liftbench, tmp_path, schema,  # noqa: F811
                                                   definitions):
    def show(fields, expect):
        part = schema.Definitions(last=True, **fields).SerializeToString()
        parts = [schema.Record(header={"version": 2, "bitrate": 500000, "no_plant": True}),
                 schema.Record(definitions_zstd=zstandard.compress(part))]
        (tmp_path / "r.lbr").write_bytes(b"\x89LBR\r\n\x1a\n" + b"".join(
            bytes([each.ByteSize()]) + each.SerializeToString() for each in parts))
        return liftbench("show", "r.lbr", expect=expect).stderr
    assert "damaged" not in show({"messages": [{"id": 1}]}, 0)
    assert "header of this recording is damaged" in show(definitions, 2)


def test_a_benchs_ports_are_channels_of_its_buses(liftbench, record, tmp_path):
    bench = (tmp_path / "bench.yaml").read_text().replace("125k}", "125k, ports: [vcan7]}")
    (tmp_path / "bench.yaml").write_text(bench)
    (tmp_path / "t.log").write_text("(1.0) vcan7 100#100E00\n(1.1) vcan8 100#100E00\n")
    done = liftbench("sniff", "t.log", "--bench", "bench.yaml")
    assert ["Rpm=900" in line for line in done.stdout.splitlines()] == [True, False]
    assert 'channel "vcan8" is not decoded' in done.stderr and "vcan7" not in done.stderr


def test_analyze_takes_one_bus_of_a_bench_or_of_a_recording(liftbench, record, tmp_path):
    recording = record()
    for source in ([recording], ["--bench", "bench.yaml"]):
        assert "body, power" in liftbench("analyze", *source, expect=2).stderr
        assert "no bus" in liftbench("analyze", *source, "--channel", "x", expect=2).stderr
        result = liftbench("analyze", *source, "--channel", "power", "--json").result
        assert (result["bitrate"], result["data_bitrate"]) == (500000, 2000000)
        assert [(row["name"], row["fd"], row["period_us"]) for row in result["messages"]] == [
            ("EngineData", False, 10000), ("Cells", True, 20000), ("Status", True, 20000)]

    with (tmp_path / "bench.yaml").open("a") as bench:
        bench.write("  Switch: {period: 300us}\n")
    assert "need" in liftbench("run", "s.yaml", expect=2).stderr
    overloaded = liftbench("analyze", "--bench", "bench.yaml", "--channel", "body", "--json",
                           expect=1).result
    assert overloaded["load"] > 1 and "Switch" in overloaded["misses"]


@pytest.mark.parametrize("seed", range(8))
def test_no_latency_on_an_fd_bus_exceeds_its_bound(liftbench, tmp_path, schema, seed):  # noqa: F811
    chance = random.Random(seed)
    lines, entries = ['VERSION ""', "BU_: A B C"], {}
    for place, number in enumerate(chance.sample(range(0x7F0), 24)):
        fd, brs, extended = place % 3 > 0, place % 3 == 2, place // 3 % 2 == 1
        length = chance.choice([0, 1, 8, 12, 16, 20, 24, 32, 48, 64] if fd else range(9))
        can_id = 2**31 | number << 18 | chance.getrandbits(18) if extended else number
        lines.append(f"BO_ {can_id} M{place}: {length} {chance.choice('ABC')}")
        lines += [f' SG_ B{byte} : {8 * byte}|8@1+ (1,0) [0|0] "" A' for byte in range(length)]
        # These bytes need the most stuff bits.
        entries[f"M{place}"] = {
            "fd": fd, "brs": brs, "period": f"{chance.randrange(7000, 30000)}us",
            "start": {f"B{byte}": 0x3C if seed % 2 else chance.randrange(256)
                      for byte in range(length)}}
    (tmp_path / "n.dbc").write_text("\n".join(lines) + "\n")
    (tmp_path / "b.yaml").write_text(json.dumps(
        {"dbc": "n.dbc", "bitrate": "500k", "data_bitrate": chance.choice(["1M", "2M", "5M"]),
         "messages": entries}))
    (tmp_path / "s.yaml").write_text("steps: [wait: 10s]")
    liftbench("run", "s.yaml", "--bench", "b.yaml", "--out", "out")
    rows = liftbench("analyze", "--bench", "b.yaml", "--json", expect=None).result["messages"]
    end = list(records(schema, tmp_path / "out/recording.lbr"))[-1].end
    worst = {latency.id: latency.worst_ns / 1000 for latency in end.latencies}
    shares = [worst[row["id"] | row["extended"] << 31] / row["response_us"] for row in rows]
    kinds = {(entry["extended"], entry.get("brs"))
             for entry in shown(liftbench, "out/recording.lbr") if entry["type"] == "frame"}
    assert len(shares) == 24 and len(kinds) == 6
    assert max(shares) <= 1
    assert max(shares) > 0.7, "the bounds are too loose to show anything"


@pytest.mark.parametrize("fault", FAULTS)
def test_the_same_gateway_is_the_same_under_a_fault(liftbench, record, fault):
    recording = record(DRIVE + f"""
  - {fault}
  - wait: 50ms
  - set: EngineData Rpm=2000
  - wait: 500ms
""")
    result = liftbench("replay", recording, "--node", "Gateway", "--json").result
    assert (result["verdict"], result["tolerance_s"], result["notes"]) == ("same", 0, [])
    assert result["frames"] > 50


@pytest.mark.parametrize("change, message, words", [
    ({"TIME_OUT": 90}, "body.Display", "Lost=1"),
    ({"LAST_BYTE": 8}, "power.Status", "Tail=255"),
    ({"STATUS_FLAGS": 5}, "power.Status", "300##1")])
def test_another_gateway_differs(liftbench, record, program, tmp_path, change, message, words):
    recording = record(DRIVE + "  - {silence: EngineData, for: 200ms}\n  - wait: 300ms\n")
    build_library(program, tmp_path / "other.so", **change)
    bench = (tmp_path / "bench.yaml").read_text().replace("gateway.so", "other.so")
    (tmp_path / "other.yaml").write_text(bench)
    replay = ["replay", recording, "--node", "Gateway", "--bench", "other.yaml"]
    assert liftbench(*replay, "--json", expect=1).result["difference"]["message"] == message
    assert words in liftbench(*replay, expect=1).stdout


def test_what_cannot_be_replayed_is_refused_with_the_cause(liftbench, record, program, tmp_path):
    def refusal(node, *options):
        return liftbench("replay", "out/recording.lbr", "--node", node, *options, expect=2).stderr
    record()
    build_library(program, tmp_path / "old.so", ECHO, AGAIN=0)
    assert "simulated" in refusal("Engine")
    assert "ABI version 1" in refusal("Gateway", "--library", "old.so")
    assert "an image is replayed on one" in refusal("Gateway", "--image", "old.so")
    record(DRIVE + "  - {unplug: Gateway, for: 101s}\n  - wait: 102s\n")
    assert "off the bus for over 100 s" in refusal("Gateway")


def test_a_frame_too_many_is_found_on_a_bus_that_has_fallen_silent(liftbench, program, tmp_path):
    for name, again in (("once.so", 0), ("twice.so", 1)):
        build_library(program, tmp_path / name, ECHO, AGAIN=again)
    (tmp_path / "b.yaml").write_text(
        "{plant: none, bitrate: 500k, data_bitrate: 2M, nodes: {echo: {library: once.so}}}")
    (tmp_path / "s.yaml").write_text(
        "steps: [wait: 5ms, send: '100##1AA', wait: 5ms, send: '100#BB', wait: 5s]")
    liftbench("run", "s.yaml", "--bench", "b.yaml", "--out", "out")
    replay = ["replay", "out/recording.lbr", "--node", "echo", "--json"]
    assert liftbench(*replay).result["frames"] == 1
    found = liftbench(*replay, "--library", "twice.so", expect=1).result["difference"]
    assert (found["kind"], found["time_s"]) == ("extra", pytest.approx(0.11, abs=0.001))


def test_an_image_gets_the_text_that_was_typed_to_it(liftbench, program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bare(TELETYPE, "#define SHIFT 0\nvoid on_tick(void) {}")
    Path("b.yaml").write_text(
        "{plant: none, bitrate: 250k, nodes: {tty: {image: mine.elf, baud: 9600}}}")
    Path("s.yaml").write_text("steps: [wait: 200ms, {type: abc, node: tty}, wait: 1s]")
    liftbench("run", "s.yaml", "--bench", "b.yaml", "--out", "out")
    replay = ["replay", "out/recording.lbr", "--node", "tty"]
    assert liftbench(*replay, "--json").result["frames"] == len("abc\n")

    bare(TELETYPE, "#define SHIFT 8\nvoid on_tick(void) {}")
    assert liftbench(*replay, "--json", expect=1).result["difference"]["message"] == "100"
    build_library(program, tmp_path / "echo.so", ECHO, AGAIN=0)
    assert "typed text" in liftbench(*replay, "--library", "echo.so", expect=2).stderr


def test_a_library_has_its_checksum_behind_a_simulated_node(liftbench, program, tmp_path):
    build_library(program, tmp_path / "echo.so", ECHO, AGAIN=0)
    (tmp_path / "b.yaml").write_text("{plant: none, bitrate: 500k, nodes: "
                                     "{other: {placement: simulated}, echo: {library: echo.so}}}")
    [firmware] = liftbench("run", "--bench", "b.yaml", "--json").result["firmware"]
    assert int(firmware["checksum"], 16) == zlib.crc32((tmp_path / "echo.so").read_bytes())


def test_a_queue_that_overflowed_is_not_replayed(liftbench, program, tmp_path):
    build_library(program, tmp_path / "flood.so", ECHO.replace("return again = LIFTBENCH_NEVER",
                                                               "return again += LIFTBENCH_MS"),
                  AGAIN=1)
    (tmp_path / "b.yaml").write_text(
        "{plant: none, bitrate: 500k, nodes: {echo: {library: flood.so}}}")
    (tmp_path / "s.yaml").write_text(
        "steps: [send: '100#BB', wait: 200ms, {unplug: echo, for: 2s}, wait: 3s]")
    result = liftbench("run", "s.yaml", "--bench", "b.yaml", "--out", "out", "--json").result
    assert result["bus"]["overflowed"] > 0
    assert "queue overflowed" in liftbench("replay", "out/recording.lbr", "--node", "echo",
                                           expect=2).stderr


@pytest.mark.parametrize("bench", ["virtual", "emulated"])
def test_the_lifts_nodes_are_the_same_under_the_faults_of_networks(liftbench, tmp_path, bench):
    (tmp_path / "s.yaml").write_text("""
monitors: {bus-contract: warn}
steps:
  - wait: 1s
  - {unplug: hall, for: 200ms}
  - wait: 500ms
  - {short: bus, for: 20ms}
  - wait: 500ms
  - {corrupt: HallCall_1_Front_Up, part: length, for: 300ms}
  - {stick: DesiredFloor.floor, at: 3, for: 300ms}
  - {silence: DoorMotor_Front_Left, for: 200ms}
  - wait: 1s
""")
    liftbench("run", "s.yaml", "--bench", bench, "--out", "out", expect=None)
    entries = shown(liftbench, "out/recording.lbr")
    assert all(fault["hits"] > 0 for fault in entries[-1]["result"]["faults"])
    for node in ("hall", "dispatcher", "door-front", "drive"):
        result = liftbench("replay", "out/recording.lbr", "--node", node, "--json").result
        assert (result["verdict"], result["notes"]) == ("same", []) and result["played_s"] >= 3
