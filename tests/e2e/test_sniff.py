"""`sniff` and `export`, against public files, python-can, canmatrix, can-utils and tshark."""

import csv
import gzip
import json
import os
import pty
import random
import select
import signal
import subprocess
from pathlib import Path

import canmatrix.formats
import pytest

from can_logs import CORPUS, MIXED, needs_corpus, read, same_form, tshark

DBC = """BO_ 256 Motor: 3 X
 SG_ page M : 0|8@1+ (1,0) [0|0] "" X
 SG_ speed m0 : 8|16@1- (0.5,0) [0|0] "rpm" X
 SG_ state m1 : 8|8@1+ (1,0) [0|0] "" X
BO_ 257 Door: 1 X
 SG_ open : 0|1@1+ (1,0) [0|0] "" X
VAL_ 256 state 2 "HOT" ;
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes m.dbc, and a log of these frames, a tenth of a second apart, and returns its name."""
    monkeypatch.chdir(tmp_path)
    Path("m.dbc").write_text(DBC)

    def write(*frames):
        Path("f.log").write_text("".join(f"({n / 10:.6f}) can0 {frame}\n"
                                         for n, frame in enumerate(frames)))
        return "f.log"
    return write


@pytest.fixture
def recorded(liftbench, tmp_path):
    """A run with drops. Returns its frames as python-can reads them from the trace."""
    liftbench("run", "--drop", 30, "--out", ".", "--trace", "trace.log", "--wire-trace", "w.log")
    return read(tmp_path / "trace.log")


def to_the_last_digit(value):
    """cantools scales in doubles, and so gives 40.800000000000004 where we give 40.8."""
    return pytest.approx(value, rel=1e-14, abs=1e-12) if isinstance(value, float) else value


@needs_corpus
def test_every_public_dbc_loads_and_decodes_as_cantools_does(liftbench, sniff, files):
    entries = [json.loads(line) for line in (CORPUS / "dbc/expected.jsonl").open()]
    assert {CORPUS / "dbc" / e["file"] for e in entries} == set(CORPUS.glob("dbc/*/*.dbc"))
    for entry in entries:
        path = CORPUS / "dbc" / entry["file"]
        count = len(liftbench("analyze", "--dbc", path, "--bitrate", "1000k", "--json",
                              expect=None).result["messages"])
        assert count == entry["messages"] or (entry["messages"] is None and count > 0), path
        frames = sniff(files(*(case["frame"] for case in entry["decoded"])), "--dbc", path)
        assert [(f["message"], f["signals"]) for f in frames] == [
            (case["message"], {name: to_the_last_digit(value)
                               for name, value in case["signals"].items()})
            for case in entry["decoded"]], path


@needs_corpus
def test_every_public_asc_log_reads_as_in_python_can(liftbench, sniff):
    paths = sorted(CORPUS.glob("asc/*.asc*"))
    assert len(paths) >= 10
    for path in paths:
        expected = read(path)
        if path.name == "single_frame.asc":  # it has 64 bytes, of which python-can takes 8
            expected = [(0, 0x123, True, False, True, bytes(range(64)))]
        assert same_form(sniff(path)) == expected != [], path
        assert liftbench("sniff", path).stderr == ""


def test_random_signals_decode_as_in_canmatrix(sniff, files):
    draw = random.Random(1)
    text = ""
    for number in range(200):
        size, big = draw.randint(1, 50), draw.random() < 0.5
        first = draw.randint(0, 512 - size)
        text += (f"BO_ {number} M{number}: 64 X\n SG_ s : {first ^ 7 if big else first}|{size}@"
                 f"{int(not big)}{draw.choice('+-')} ({draw.choice([1, 0.1, -3])},"
                 f'{draw.choice([0, -40])}) [0|0] "" X\n\n')
    Path("m.dbc").write_text(text)
    matrix = canmatrix.formats.loadp_flat("m.dbc")
    frames = sniff(files(*(f"{n:03X}##0{draw.randbytes(64).hex()}" for n in range(200))),
                   "--dbc", "m.dbc")
    assert len(frames) == 200
    for frame in frames:
        theirs = matrix.frame_by_name(frame["message"]).decode(bytes.fromhex(frame["data"]))
        assert frame["signals"]["s"] == pytest.approx(float(theirs["s"].phys_value), rel=1e-14,
                                                      abs=1e-12)


def test_a_recording_and_its_exports_have_the_frames_of_the_trace(liftbench, sniff, recorded,
                                                                  tmp_path):
    assert len(recorded) > 10_000
    assert same_form(sniff("recording.lbr")) == recorded
    for name in ["x.log", "x.ASC", "x.pcapng", "x.csv"]:
        liftbench("export", "recording.lbr", name)
    assert read(tmp_path / "x.log") == read(tmp_path / "x.ASC") == recorded
    plain = [(time, number, data) for time, number, *_, data in recorded]
    packets = tshark(tmp_path / "x.pcapng", "frame.time_epoch", "can.id", "data.data")
    assert plain == [(round(float(time), 6), int(number), bytes.fromhex(data))
                     for time, number, data in packets]
    assert plain == [(float(row["time_s"]), int(row["id"], 16), bytes.fromhex(row["data"]))
                     for row in csv.DictReader((tmp_path / "x.csv").open())]
    wires = sniff("recording.lbr", "--wires", "--channel", "vcan1")
    assert [frame[1:] for frame in same_form(wires)] == [f[1:] for f in read(tmp_path / "w.log")]


def test_a_recording_is_decoded_by_its_own_building(liftbench, sniff, files):
    Path("up.pass").write_text("0s 1 FRONT 2 FRONT\n")
    liftbench("run", "up.pass", "--building", "office", "--out", ".")
    assert sniff("recording.lbr", "--only", "atfloor_12_*", "-n", 1)[0]["signals"] == {"value": 0}
    whole = Path("recording.lbr").read_bytes()
    Path("cut.lbr").write_bytes(gzip.compress(whole[:len(whole) * 2 // 3]))
    assert "cut short" in liftbench("sniff", "cut.lbr").stderr


def test_every_kind_of_frame_survives_each_format(liftbench, sniff, files):
    Path("in.log").write_text(MIXED)
    for name in ["x.log", "x.asc", "x.pcapng"]:
        liftbench("export", "in.log", name)
    assert Path("x.log").read_text() == MIXED
    assert read("x.asc") == read("in.log") == same_form(sniff("x.asc"))
    assert liftbench("export", "x.asc", "-", "--format", "log").stdout == MIXED
    back = subprocess.run(["asc2log", "-I", "x.asc"], capture_output=True, text=True).stdout
    assert [line.split()[1:3] for line in back.splitlines()] == [
        line.split()[1:3] for line in MIXED.splitlines()]
    assert tshark("x.pcapng", "frame.interface_name", "can.id", "can.flags.xtd", "can.flags.rtr",
                  "can.len", "canfd.flags.brs", "canfd.flags.esi", "can.err.buserror") == [
        ["can0", "291", "0", "0", "2", "", "", ""], ["can1", "291", "1", "0", "0", "", "", ""],
        ["can0", "2047", "0", "1", "3", "", "", ""],
        ["can0", "536870911", "1", "", "12", "1", "0", ""],
        ["can0", "256", "0", "", "1", "0", "1", ""], ["can0", "", "", "", "8", "", "", "1"]]
    text = liftbench("sniff", "in.log").stdout.splitlines()
    assert [text[2].split()[-2:], text[3].split()[-2:]] == [["remote", "request"], ["(FD,", "BRS)"]]
    assert text[5].endswith("error frame: bus error")


@pytest.mark.parametrize("writer", [
    ["log2asc", "can0", "can1"], ["log2asc", "-4", "-n", "-f", "can0", "can1"], ["log2long"]])
def test_what_can_utils_makes_of_a_log_reads_the_same(sniff, files, writer):
    # With -f, log2asc writes an error frame as a data frame.
    lines = MIXED.replace("1.000001", "1.000000").splitlines(keepends=True)
    Path("in.log").write_text("".join(lines[:-1] if "-f" in writer else lines))
    with open("in.log") as log, open("out.txt", "w") as out:
        subprocess.run(writer, stdin=log, stdout=out, check=True)
    start = 0 if writer == ["log2long"] else 1
    assert [(time + start, *rest) for time, *rest in same_form(sniff("out.txt"))] == read("in.log")


def test_times_since_1970_survive_asc_in_any_time_zone(liftbench, sniff, files, monkeypatch):
    monkeypatch.setenv("TZ", "EST5EDT")
    Path("in.log").write_text("(1720000000.250000) can0 123#\n(1720000061.000001) can0 123#\n")
    liftbench("export", "in.log", "x.asc")
    assert Path("x.asc").read_text().startswith("date Wed Jul 03 05:46:39.000 am 2024\n")
    assert [f["time_s"] for f in sniff("x.asc")] == [1.25, 62.000001]
    assert sniff("x.asc", "--wall-clock")[1]["time_s"] == 1720000061.000001
    Path("in.log").write_text("(1720000061.0) can0 123#\n(1720000000.0) can0 123#\n")
    liftbench("export", "in.log", "x.asc")
    assert [f["time_s"] for f in sniff("x.asc", "--wall-clock")] == [1720000061, 1720000000]


def test_several_dbc_files_are_one_bus_and_a_clash_is_told(liftbench, files):
    Path("more.dbc").write_text("BO_ 257 Hatch: 1 X\nBO_ 258 Lamp: 1 X\n")
    done = liftbench("sniff", files("100#070000", "101#00", "102#00"), "--dbc=m.dbc",
                     "--dbc=more.dbc")
    assert all(name in done.stdout for name in ["Motor", "Hatch", "Lamp"])
    assert done.stderr.startswith("more.dbc: warning: Hatch has the ID of Door")


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r").encode("utf-16"),
    lambda text: text.lower().replace(" ", "\t").encode(),
    lambda text: gzip.compress(text[:50].encode()) + gzip.compress(text[50:].encode())])
def test_a_log_reads_the_same_however_it_was_saved(liftbench, files, save):
    Path("clean.log").write_text(MIXED * 2000)
    Path("saved").write_bytes(save(MIXED * 2000))
    assert liftbench("sniff", "saved").stdout == liftbench("sniff", "clean.log").stdout != ""


def test_a_gzipped_log_that_is_cut_or_damaged_gives_what_it_can(liftbench, sniff, files):
    whole = sniff(files(*(f"123#{n:016X}" for n in range(5000))))
    packed = gzip.compress(Path("f.log").read_bytes())
    Path("cut.gz").write_bytes(packed[:len(packed) // 2])
    frames = sniff("cut.gz")
    assert len(frames) > 1000 and frames == whole[:len(frames)]
    assert "gzip data is cut off" in liftbench("sniff", "cut.gz").stderr
    Path("bad.gz").write_bytes(packed[:-8] + b"\0" * 8)
    done = liftbench("sniff", "bad.gz", expect=2)
    assert "damaged" in done.stderr and done.stdout.count("\n") == 5000
    Path("old.asc").write_text("precious")
    liftbench("export", "bad.gz", "old.asc", expect=2)
    assert Path("old.asc").read_text() == "precious" and not list(Path().glob("*.part"))


def test_a_short_frame_gives_what_fits_and_says_so(liftbench, sniff, files):
    log = files("100#00FFFF", "100#00FF", "100#0102")
    whole, short, labelled = sniff(log, "--dbc", "m.dbc")
    assert whole["signals"] == {"page": 0, "speed": -0.5} and "short" not in whole
    assert (short["signals"], short["short"], short["missing"]) == ({"page": 0}, True, ["speed"])
    assert (labelled["signals"]["state"], labelled["labels"]) == (2, {"state": "HOT"})
    assert "page=0 (short: 2 of 3 bytes; 1 sig" in liftbench("sniff", log, "--dbc=m.dbc").stdout


def test_filters_select_by_name_id_and_change(liftbench, sniff, files):
    log = files("100#000100", "100#010100", "101#01", "100#000100", "7A0#", "100#000200",
                "20000080#0000000000000000")

    def places(*options):
        return [round(f["time_s"] * 10) for f in sniff(log, "--dbc", "m.dbc", *options)]

    assert places("--only", "mot*") == [0, 1, 3, 5]
    assert places("--only", "Door", "--only", "0x7a0", "--only", "error") == [2, 4, 6]
    assert places("--changes") == [0, 1, 2, 4, 5, 6]
    assert 'did you mean "Motor"' in liftbench("sniff", log, "--dbc", "m.dbc", "--only", "Motr",
                                               expect=2).stderr
    assert "it has: can0" in liftbench("sniff", log, "--channel", "can1", expect=2).stderr


def test_the_table_has_values_counts_periods_and_the_runs_own_load(liftbench, files):
    result = liftbench("run", "--trace", "t.log", "--json").result
    head, _, *rows = liftbench("sniff", "t.log", "--table", "--only", "Drive").stdout.splitlines()
    assert f"{result['bus']['frames']} frames" in head
    assert f"load {100 * result['bus']['load']:.1f}% at 250 kbit/s" in head
    (_, name, count, period, _, *value), = map(str.split, rows)
    assert (name, int(count)) == ("Drive", Path("t.log").read_text().count(" 00000800#"))
    assert float(period) == pytest.approx(50, abs=0.1) and value[0] == "speed=STOP,"


@pytest.mark.parametrize("options, shown", [([], b"open=1"), (["--table"], b"\x1b[?7l")])
def test_a_pipe_is_shown_as_it_comes_and_ctrl_c_ends_it(program, files, options, shown):
    terminal, its_end = pty.openpty()
    with subprocess.Popen([program, "sniff", "-", "--dbc", "m.dbc", *options],
                          stdin=subprocess.PIPE, stdout=its_end) as process:
        process.stdin.write(b"(1.000000) can0 101#01\n")
        process.stdin.flush()
        screen = b""
        while shown not in screen or b"open=1" not in screen:
            assert select.select([terminal], [], [], 60)[0], screen
            screen += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0


def test_names_and_comments_stay_text(liftbench, sniff, files):
    Path("m.dbc").write_text(DBC +
                             'BA_ "SystemMessageLongSymbol" BO_ 257 "=SUM(1,\\"2\\")\x1b[2J";\n'
                             'VAL_ 257 open 1 "@x;\ny";\nCM_ BO_ 257 "first\n\x1b]0;second\x07";\n')
    log = files("101#01")
    name = '=SUM(1,"2")\\x1b[2J'
    assert sniff(log, "--dbc", "m.dbc")[0]["message"] == name
    screen = liftbench("sniff", log, "--dbc", "m.dbc", "--comments").stdout
    assert screen.splitlines()[1:] == [f"    # {name}: first", "    #   \\x1b]0;second\\x07"]
    assert "\x1b" not in screen + liftbench("analyze", "--dbc", "m.dbc", expect=3).stdout
    liftbench("export", log, "x.csv", "--dbc", "m.dbc", "--signals")
    assert list(csv.reader(open("x.csv")))[1:] == [
        ["0.000000", "can0", "0x101", "'" + name, "open", "1", "", "'@x;\\x0ay"]]


def test_an_empty_log_is_told_and_exports_as_an_empty_file(liftbench, files):
    assert liftbench("sniff", files()).stderr == "f.log: warning: this has no frames\n"
    for name in ["x.asc", "x.pcapng"]:
        liftbench("export", "f.log", name)
    assert read("x.asc") == tshark("x.pcapng", "can.id") == []


def test_export_to_standard_output_can_append(program, files):
    Path("all.log").write_text("earlier\n")
    with open("all.log", "a") as out:
        subprocess.run([program, "export", files("101#01"), "/dev/stdout", "--format=log"],
                       stdout=out, check=True)
    assert Path("all.log").read_text() == "earlier\n(0000000000.000000) can0 101#01\n"


def test_export_never_loses_a_file(liftbench, files):
    log = files("101#01")
    before = Path(log).read_text()
    assert "this is the input" in liftbench("export", log, "./" + log, expect=2).stderr
    assert "blf, trc, pcapng and csv" in liftbench("export", log, "x.mf4", expect=2).stderr
    assert "m.dbc:1: " in liftbench("export", "m.dbc", log, expect=2).stderr
    assert "No space" in liftbench("export", log, "/dev/full", "--format", "asc", expect=2).stderr
    assert Path(log).read_text() == before and sorted(os.listdir()) == ["f.log", "m.dbc"]
