"""J1939, ISO-TP and several buses, in `sniff`, `export` and `analyze`."""

import csv
import random
from pathlib import Path

import pytest
from scapy.contrib.isotp import ISOTP

PLAIN = f"""BO_ {0x98FECAFE} Faults: 10 X
 SG_ lamp : 0|8@1+ (1,0) [0|0] "" X
 SG_ last : 72|8@1+ (0.1,0) [0|0] "" X
BO_ {0x98FEF4FE} Tyre: 8 X
 SG_ pressure : 0|8@1+ (4,0) [0|0] "" X
BO_ {0x98FF1021} Left: 1 X
BO_ {0x98FF1022} Right: 1 X
"""
J1939 = PLAIN + f'BA_ "ProtocolType" "J1939";\nBA_ "GenMsgCycleTime" BO_ {0x98FEF4FE} 100;\n'
BROADCAST = ["1CECFF17#200A0002FFCAFE00", "1CEBFF17#0104000000000000", "1CEBFF17#02000003FFFFFFFF"]


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Writes a log of these frames, 25 ms apart, and returns its name."""
    monkeypatch.chdir(tmp_path)
    Path("j.dbc").write_text(J1939)
    Path("plain.dbc").write_text(PLAIN)

    def write(*frames):
        Path("f.log").write_text("".join(
            f"({1 + n / 40:.6f}) {frame if ' ' in frame else 'can0 ' + frame}\n"
            for n, frame in enumerate(frames)))
        return "f.log"
    return write


def test_a_frame_that_fits_two_messages_is_decoded_by_neither_and_told_once(liftbench, sniff, log):
    name = log("0CFF1022#00", "18FF1023#00", "18FF1023#00")
    assert [f["message"] for f in sniff(name, "--dbc=j.dbc")] == ["Right", None, None]
    [warning] = liftbench("sniff", name, "--dbc=j.dbc").stderr.splitlines()
    assert "18FF1023 is not decoded" in warning and "Left (18FF1021), Right (18FF1022)" in warning


@pytest.mark.parametrize("frames, message", [(["18FEF430#32"], "Tyre"), (BROADCAST, "Faults")])
def test_j1939_is_suggested_where_it_would_decode(liftbench, sniff, log, frames, message):
    name = log(*frames)
    assert liftbench("sniff", name, "--dbc=plain.dbc").stderr.count("give --j1939") == 1
    assert sniff(name, "--dbc=plain.dbc", "--j1939")[-1]["message"] == message
    assert liftbench("sniff", name).stderr == ""
    assert liftbench("sniff", log("18AA0000#"), "--dbc=plain.dbc").stderr == ""


def test_a_transfer_is_decoded_in_every_view(liftbench, sniff, log):
    name = log(*BROADCAST)
    *frames, whole = sniff(name, "--dbc=j.dbc")
    assert len(frames) == 3 and sniff(name, "--dbc=j.dbc", "--only=Faults") == [whole]
    assert (whole["transfer"], whole["id"], whole["time_s"], whole["signals"]) == (
        "BAM", 0x1CFECA17, 1.05, {"lamp": 4, "last": 0.3})
    assert liftbench("sniff", name, "--dbc=j.dbc").stdout.endswith(
        "(BAM) Faults  lamp=4, last=0.3\n")
    table = liftbench("sniff", name, "--dbc=j.dbc", "--table").stdout
    assert "can0: 3 frames" in table and "lamp=4, last=0.3" in table
    liftbench("export", name, "x.csv", "--dbc=j.dbc", "--signals")
    assert [(row["id"], row["value"]) for row in csv.DictReader(open("x.csv"))] == [
        ("0x1CFECA17", "4"), ("0x1CFECA17", "0.3")]
    liftbench("export", name, "x.log", "--dbc=j.dbc")
    assert len(Path("x.log").read_text().splitlines()) == 3


def test_a_transfer_that_lacks_a_packet_is_told_and_not_decoded(liftbench, log):
    done = liftbench("sniff", log(BROADCAST[0], BROADCAST[2]), "--dbc=j.dbc")
    assert "Faults" not in done.stdout and "BAM transfer of 1CFECA17 on can0 breaks" in done.stderr


def test_each_sender_has_its_own_row_and_loads_the_bus(liftbench, log):
    name = log(*(f"18FEF43{n % 4}#32" for n in range(40)))
    rows = liftbench("sniff", name, "--dbc=j.dbc", "--table").stdout.splitlines()[2:]
    assert [row.split()[:4] for row in rows] == [
        [f"18FEF43{n}", "Tyre", "10", "100.000"] for n in range(4)]
    result = liftbench("analyze", name, "--dbc=j.dbc", "--period=Faults=1s", "--json").result
    tyres = [m for m in result["messages"] if m["name"] == "Tyre"]
    assert [(m["id"], m["measured"]["period_us"], m["measured"]["findings"]) for m in tyres] == [
        (0x18FEF430 + n, 100_000, []) for n in range(4)]
    assert [m["response_us"] for m in tyres] == [1920, 2560, 3200, 3560]
    assert result["measured"]["other_ids"] == []
    assert liftbench("analyze", name, "--dbc=j.dbc", "--period=Faults=1s", "--deadline=Tyre=3ms",
                     "--json", expect=1).result["misses"] == ["Tyre (18FEF432)", "Tyre (18FEF433)"]
    assert liftbench("sniff", name, "--dbc=j.dbc", "--only=18FEF4FE").stdout.count("Tyre") == 40


def test_each_channel_has_its_own_dbc_and_bit_rate(liftbench, sniff, log):
    for name, rate in [("Engine", 500), ("Door", 125)]:
        Path(f"{name}.dbc").write_text(f'BO_ 256 {name}: 1 X\nBA_ "Baudrate" {rate};\n'
                                       'BA_ "GenMsgCycleTime" BO_ 256 10;')
    Path("all=any.dbc").write_text("BO_ 257 Time: 1 X\n")
    options = ["--dbc", "can0=Engine.dbc", "--dbc", "can1=Door.dbc", "--dbc", "all=any.dbc"]
    name = log("can0 100#01", "can1 100#01", "can2 100#01", "can1 101#01", "can2 101#01")
    assert [f["message"] for f in sniff(name, *options)] == ["Engine", "Door", None, "Time", "Time"]
    assert [f["channel"] for f in sniff(name, *options, "--only", "Door")] == ["can1"]
    table = liftbench("sniff", name, *options, "--table").stdout
    assert [line.split(" at ")[1] for line in table.splitlines() if " load " in line][:2] == [
        "500 kbit/s", "125 kbit/s"]
    assert "--channel: can0, can1" in liftbench("analyze", *options, expect=2).stderr
    for source in [[], [name]]:
        result = liftbench("analyze", *source, *options, "--channel=can1", "--json").result
        assert (result["bitrate"], result["messages"][0]["name"]) == (125_000, "Door")
    assert 'no frame is on channel "1"' in liftbench("sniff", name, "--dbc", "1=Door.dbc").stderr


def test_isotp_gives_back_what_scapy_has_cut_up(sniff, log):
    draw = random.Random(1)
    messages = [draw.randbytes(size) for size in [1, 7, 8, 13, 14, 111, 112, 4095]]
    name = log(*(f"18DAF110#{frame.data.hex()}" for message in messages
                 for frame in ISOTP(message, rx_id=0x7E8).fragment()))
    assert [bytes.fromhex(f["data"]) for f in sniff(name, "--isotp")] == messages


def test_isotp_names_services_and_leaves_other_frames_as_they_are(liftbench, sniff, log):
    name = log("7E0#0322F190AAAAAAAA", "7E8#037F2278", "123#0210030000", "7E8#100862F190414243",
               "7E0#300000", "7E8#214445", "7E8#100962F190414243")
    done = liftbench("sniff", name, "--isotp")
    assert [" ".join(line.split()[2:]) for line in done.stdout.splitlines()] == [
        "7E0 [3] 22 F1 90 (ISO-TP) ReadDataByIdentifier request",
        "7E8 [3] 7F 22 78 (ISO-TP) ReadDataByIdentifier negative response: "
        "requestCorrectlyReceivedResponsePending",
        "123 [5] 02 10 03 00 00",
        "7E8 [8] 62 F1 90 41 42 43 44 45 (ISO-TP) ReadDataByIdentifier response"]
    assert "after 6 of 9 bytes: the input ends" in done.stderr
    assert [f["uds"] for f in sniff(name, "--isotp", "--only", "123")] == [
        {"service": "DiagnosticSessionControl", "kind": "request"}]
    assert "--only" in liftbench("sniff", log("123#021003"), "--isotp").stderr
