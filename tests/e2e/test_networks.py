"""Benches from a DBC, with canmatrix and python-can reading what they send."""

import json
import logging
import random
import re
import subprocess
import xml.etree.ElementTree as xml
from collections import Counter
from pathlib import Path

import can
import canmatrix.formats
import pytest

CORPUS = Path(__file__).resolve().parents[3] / "shared/corpus/dbc"
J1939 = ("3", "J1939PG")
DBC = """BU_: ECM BCM
BO_ 256 Engine: 3 ECM
 SG_ Rpm : 0|16@1+ (0.25,0) [0|8000] "rpm" BCM
 SG_ Check : 16|4@1+ (1,0) [0|0] "" BCM
BA_ "GenMsgCycleTime" BO_ 256 10;
"""


def bits_of(signal):
    """Each bit as its byte and its weight there."""
    places = range(signal.start_bit, signal.start_bit + signal.size)
    return {(bit // 8, bit % 8 if signal.is_little_endian else 7 - bit % 8) for bit in places}


def chosen_values(message, chance):
    """A raw value for each signal that can be told from the others, within its limits."""
    names = Counter(signal.name.lower() for signal in message.signals)
    taken = set().union(*(bits_of(each) for each in message.signals if each.is_multiplexer))
    pages = {}
    values = {}
    for signal in message.signals:
        page = pages.setdefault((signal.muxer_for_signal, signal.mux_val), set())
        rivals = set().union(*pages.values()) if signal.mux_val is None else page | pages.get(
            (None, None), set())
        bits = bits_of(signal)
        if bits & (taken | rivals) or names[signal.name.lower()] > 1 or signal.factor == 0:
            continue
        least, most = (-1000, 1000) if signal.is_float else signal.calculate_raw_range()
        if signal.factor != 1 or signal.offset != 0:
            least, most = max(least, -2**40), min(most, 2**40)
        if signal.min or signal.max:
            ends = sorted((limit - signal.offset) / signal.factor
                          for limit in (signal.min, signal.max))
            least, most = max(least, ends[0].__ceil__()), min(most, ends[1].__floor__())
        if least <= most:
            values[signal.name] = (signal, chance.randint(int(least), int(most)))
            page |= bits
    return values


def is_on_page(signal, message, values):
    """canmatrix's own choice of the page goes wrong where only some signals have SG_MUL_VAL_."""
    if signal.mux_val is None and not signal.mux_val_grp:
        return True
    selector = message.signal_by_name(signal.muxer_for_signal) or message.get_multiplexer
    ranges = signal.mux_val_grp or [(signal.mux_val, signal.mux_val)]
    return is_on_page(selector, message, values) and any(
        least <= values[selector.name].raw_value % 2**selector.size <= most
        for least, most in ranges)


def read_with_canmatrix(path):
    # It loses a message whose ID is too large for 11 bits and lacks the flag for 29.
    text = re.sub(rb"(?<=BO_ )\d+", lambda id: b"%d" % (int(id[0]) | (int(id[0]) > 0x7FF) << 31),
                  path.read_bytes())
    logging.disable(logging.CRITICAL)
    try:
        matrix = canmatrix.formats.loads_flat(text, "dbc")
    finally:
        logging.disable(logging.NOTSET)
    for message in matrix.frames:
        message.signals = [signal for signal in message.signals
                           if signal.size and max(bits_of(signal))[0] < message.size]
    names = Counter(message.name for message in matrix.frames)
    ids = Counter(message.arbitration_id.id for message in matrix.frames)
    return [message for message in matrix.frames
            if names[message.name] == ids[message.arbitration_id.id] == 1
            and message.name != "VECTOR__INDEPENDENT_SIG_MSG"
            and message.size <= (8 if message.attribute("VFrameFormat", matrix) in J1939 else 64)]


@pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is not there")
@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/*.dbc")), ids=lambda path: path.name)
def test_canmatrix_decodes_what_was_set_in_a_public_dbc(liftbench, tmp_path, path):
    liftbench("run", "--dbc", path, "--bitrate", "1M", "--data-bitrate", "8M", "--duration", "1s")

    chance = random.Random(1)
    messages = read_with_canmatrix(path)
    wanted = {message.name: chosen_values(message, chance) for message in messages}
    steps = [{"set": f"'{name}' " + " ".join(
                 f"'{signal.name}'={(raw * signal.factor + signal.offset).normalize():f}"
                 for signal, raw in values.values())}
             for name, values in wanted.items() if values]
    bench = {"dbc": str(path), "bitrate": "1M", "data_bitrate": "8M"}
    if messages:
        bench["messages"] = {"*": {"period": "100ms"}}
    (tmp_path / "bench.yaml").write_text(json.dumps(bench))
    (tmp_path / "s.yaml").write_text(json.dumps({"steps": steps + [{"wait": "15s"}]}, indent=1))
    liftbench("run", "s.yaml", "--bench", "bench.yaml", "--trace", "t.log")

    payloads = {}
    for frame in can.LogReader(tmp_path / "t.log"):
        payloads.setdefault(frame.arbitration_id, set()).add(bytes(frame.data))
    for message in messages:
        seen = {}
        for data in payloads[message.arbitration_id.id]:
            values = message.unpack(data[:message.size])
            for name, (signal, _) in wanted[message.name].items():
                if is_on_page(signal, message, values):
                    seen.setdefault(name, set()).add(values[name].raw_value)
        for name, (_, raw) in wanted[message.name].items():
            assert seen.get(name) == {raw}, f"{message.name}.{name}"


@pytest.fixture
def engine(tmp_path):
    (tmp_path / "car.dbc").write_text(DBC)
    (tmp_path / "bench.yaml").write_text("dbc: car.dbc\nbitrate: 500k\n")


def test_a_users_function_gives_the_checksum(liftbench, tmp_path, engine):
    subprocess.run(["gcc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "sum.so"], check=True,
                   text=True, input="""
        #include <stddef.h>
        #include <stdint.h>
        uint32_t nibbles(uint32_t id, const uint8_t* data, size_t length) {
            return (id >> 8) + length + data[0] + data[2];
        }""")
    with (tmp_path / "bench.yaml").open("a") as bench:
        bench.write("messages: {Engine: {checksum: {signal: Check, library: sum.so, "
                    "function: nibbles}}}")
    (tmp_path / "s.yaml").write_text("steps: [set: Engine Rpm=5, wait: 15ms]")
    liftbench("run", "s.yaml", "--bench", "bench.yaml", "--trace", "t.log")
    frames = can.LogReader(tmp_path / "t.log")
    assert {bytes(frame.data) for frame in frames} == {bytes([20, 0, (1 + 3 + 20) % 16])}


def test_no_output_speaks_of_the_lift_and_a_matrix_run_can_be_repeated(liftbench, tmp_path, engine):
    (tmp_path / "s.yaml").write_text("""
tags: [smoke]
requirements: [ECM-1 <&>]
matrix: {rpm: [900, 3000]}
steps: [set: Engine Rpm=$rpm, expect: bus.Engine.Rpm < 1000]
""")
    done = liftbench("run", "s.yaml", "--dbc", "car.dbc", "--bitrate", "500k", "--out", "out",
                     expect=1)
    results = (tmp_path / "out/result.json").read_text()
    junit = (tmp_path / "out/junit.xml").read_text()
    for text in (done.stdout, done.stderr, results, junit):
        assert "passenger" not in text.lower() and "building" not in text.lower()
    passed, failed = map(json.loads, results.splitlines())
    assert (passed["verdict"], failed["name"]) == ("pass", "s.yaml [rpm=3000]")
    assert [each.attrib for each in xml.fromstring(junit).find(".//properties")] == [
        {"name": "tag", "value": "smoke"}, {"name": "requirement", "value": "ECM-1 <&>"}]
    again = subprocess.run(failed["rerun"], shell=True, cwd=tmp_path, text=True,
                           capture_output=True)
    assert again.stdout.startswith("FAIL  s.yaml [rpm=3000]") and "rpm=900" not in again.stdout


def test_a_trace_names_each_bus_and_plays_back_onto_them(liftbench, tmp_path):
    (tmp_path / "bench.yaml").write_text(
        "buses: {body: {bitrate: 125k}, power: {bitrate: 500k, data_bitrate: 2M}}")
    (tmp_path / "s.yaml").write_text(
        "steps: [send: body.123#01, wait: 10ms, {send: '123##1AABB', bus: power}, wait: 1s]")
    (tmp_path / "again.yaml").write_text("steps: [play: t.log]")
    liftbench("run", "s.yaml", "--bench", "bench.yaml", "--trace", "t.log")
    liftbench("run", "again.yaml", "--bench", "bench.yaml", "--trace", "again.log")
    for log in ("t.log", "again.log"):
        assert [(frame.channel, frame.is_fd, frame.bitrate_switch, frame.data.hex())
                for frame in can.LogReader(tmp_path / log)] == [
                    ("body", False, False, "01"), ("power", True, True, "aabb")]


def test_no_output_replaces_the_dbc(liftbench, tmp_path, engine):
    liftbench("run", "--bench", "bench.yaml", "--trace", "car.dbc", expect=2)
    assert (tmp_path / "car.dbc").read_text() == DBC


def test_a_hunt_keeps_the_rule_that_was_broken(liftbench, tmp_path):
    (tmp_path / "e.yaml").write_text(
        "rules: [{name: slow, when: plant.speed_m_s > 0.1, within: 1s, then: plant.floor == 1}]")
    liftbench("hunt", "--envelope", "e.yaml", "--budget", "1s", "--jobs", "1", expect=1)
    [failure] = (tmp_path / "hunt/failures").glob("*.yaml")
    result = liftbench("run", failure, "--json", expect=1).result
    assert result["violations"][0]["monitor"] == "rule" and result["rules"][0]["name"] == "slow"
