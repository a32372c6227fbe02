"""BLF, TRC, pcap and CSV, against public files, python-can and Wireshark's tools."""

import gzip
import random
import struct
import subprocess
from pathlib import Path

import can
import pytest

from can_logs import CORPUS, MIXED, needs_corpus, read, same_form, tshark


@pytest.fixture(autouse=True)
def mixed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TZ", "UTC")
    Path("in.log").write_text(MIXED)


def random_messages(count, fd=True):
    draw = random.Random(1)
    for number in range(count):
        extended, is_fd = draw.random() < 0.5, fd and draw.random() < 0.3
        yield can.Message(
            timestamp=1_700_000_000 + number / 64, is_extended_id=extended, is_fd=is_fd,
            arbitration_id=draw.getrandbits(29 if extended else 11), channel=draw.randint(0, 1),
            data=draw.randbytes(draw.choice([12, 20, 64]) if is_fd else draw.randint(0, 8)))


@needs_corpus
def test_every_public_blf_file_reads_right(liftbench, sniff):
    counting = bytes(range(64)).hex().upper()
    expected = {
        "CanMessage": dict(channel="4369", id=0x4444444, fd=False, data="5566778899AABBCC"),
        "CanFdMessage": dict(channel="4369", id=0x4444444, brs=True, esi=True, data=counting),
        "CanFdMessage64": dict(channel="17", id=0x15555555, brs=True, esi=True, data=counting),
        "CanErrorFrameExt": dict(channel="4369", error=True)}
    for path in CORPUS.glob("blf/*.blf"):
        fields = expected.pop(path.stem.removeprefix("test_")) | {"time_s": 2459565876.494606882}
        assert [{name: frame[name] for name in fields} for frame in sniff(path)] == [fields] * 2
        assert liftbench("sniff", path).stderr == ""
    assert not expected


@needs_corpus
def test_every_public_trc_file_reads_right(liftbench, sniff):
    assert same_form(sniff(CORPUS / "trc/test_CanMessage.trc")) == read(
        CORPUS / "asc/test_CanMessage.asc")
    times = [17.5354, 17.7003, 17.8738, 19.2954, 19.5006, 19.7052, 20.5927, 20.7986, 20.956,
             21.0971, 48.9376]
    long, short = (0x100, True, False, False, bytes(8)), (0, False, False, False, bytes(8))
    frames = [long] * 3 + [short] * 3 + [long] * 4 + [(0x704, False, True, False, 1)]
    paths = list(CORPUS.glob("trc/*_V*.trc"))
    assert len(paths) == 3
    for path in paths:
        ours = same_form(sniff(path))
        assert [frame[1:] for frame in ours] == frames
        assert [frame[0] for frame in ours] == pytest.approx(times, abs=1e-3 * ("1_0" in path.name))
        assert sniff(path, "--wall-clock")[0]["time_s"] == pytest.approx(1639837704.597, abs=1e-3)
        assert liftbench("sniff", path).stderr == ""


@pytest.mark.parametrize("name", ["x.blf", "x.csv", "x.trc"])
def test_what_python_can_writes_reads_the_same(sniff, name):
    messages = list(random_messages(5000, fd=name != "x.trc"))
    with can.Logger(name) as logger:
        for message in messages:
            logger(message)
    start = 0 if name == "x.csv" else messages[0].timestamp
    assert same_form(sniff(name)) == [
        (m.timestamp - start, m.arbitration_id, m.is_extended_id, False, m.is_fd, bytes(m.data))
        for m in messages]


def test_python_can_and_tshark_read_our_blf(liftbench):
    with can.Logger("long.log") as logger:
        for message in random_messages(5000):
            logger(message)
    for source in ["long.log", "in.log"]:
        liftbench("export", source, "x.blf")
        expected = read(source)
        assert read("x.blf") == expected
        with can.BLFReader("x.blf") as reader:
            assert (reader.object_count, reader.file_size) == (
                len(expected), Path("x.blf").stat().st_size)
        # Wireshark 4.0 passes over a BLF file's error frames.
        expected = [frame for frame in expected if frame[1] != "error"]
        packets = [row for row in tshark("x.blf", "frame.time_relative", "can.id", "data.data")
                   if row[1]]
        assert len(packets) == len(expected)
        for (time, number, data), (its_time, *frame) in zip(packets, expected):
            assert float(time) == pytest.approx(its_time - expected[0][0], abs=1e-6)
            if not frame[2]:
                assert (int(number), bytes.fromhex(data)) == (frame[0], frame[-1])
    assert [(m.channel, m.is_rx, m.bitrate_switch, m.error_state_indicator)
            for m in can.BLFReader("x.blf")][1:5] == [
        (1, False, False, False), (0, True, False, False), (0, True, True, False),
        (0, True, False, True)]


def test_python_can_reads_our_trc(liftbench):
    liftbench("export", "in.log", "x.trc")
    # Version 4.1 passes over all but classic data frames.
    ours = read("in.log")
    theirs = read("x.trc")
    assert theirs[:2] == ours[:2] and all(frame in ours for frame in theirs)


@pytest.mark.parametrize("form", ["pcap", "nsecpcap", "pcapng"])
def test_what_wireshark_saves_reads_the_same(liftbench, sniff, form):
    liftbench("export", "in.log", "x.pcapng", "--channel", "can0")
    liftbench("export", "in.log", "one.log", "--channel", "can0")
    for source in ["x.pcapng", "one.log"]:
        subprocess.run(["editcap", "-F", form, source, "saved"], check=True)
        assert same_form(sniff("saved")) == read("one.log"), source


def test_a_big_endian_capture_reads_the_same(sniff):
    Path("x.pcap").write_bytes(struct.pack(">IHHQII4I", 0xA1B23C4D, 2, 4, 0, 99, 227, 7, 5, 16, 16)
                               + bytes.fromhex("00000123 01000000 1100000000000000"))
    assert [(f["time_s"], f["id"], f["data"]) for f in sniff("x.pcap")] == [
        (7.000000005, 0x123, "11")]


@pytest.mark.parametrize("name", ["x.log", "x.asc", "x.trc", "x.pcapng", "x.csv"])
def test_negative_times_are_kept(liftbench, sniff, name):
    Path("in.asc").write_text("base hex\n -1.25 1 1 Rx d 0\n -0.25 1 1 Rx d 0\n0.5 1 1 Rx d 0\n")
    liftbench("export", "in.asc", name)
    assert [frame["time_s"] for frame in sniff(name)] == [-1.25, -0.25, 0.5]
    assert "all are written 3 s later" in liftbench("export", "in.asc", "x.blf").stderr
    assert [frame["time_s"] for frame in sniff("x.blf")] == [1.75, 2.75, 3.5]


@pytest.mark.parametrize("name", ["x.asc", "x.blf", "x.trc", "x.pcapng", "x.csv"])
def test_export_fails_if_it_leaves_a_frame_out_and_keeps_the_rest(liftbench, sniff, name):
    Path("long.log").write_text("".join(f"({n}.0) can0 123#{n * 7919:08X}\n" for n in range(999)))
    liftbench("export", "long.log", name)
    whole = Path(name).read_bytes()
    Path("cut").write_bytes(gzip.compress(whole[:len(whole) // 2 + 11]))
    done = liftbench("export", "cut", "out.log", expect=3)
    assert "cut off" in done.stderr and "incomplete" in done.stderr
    kept = read("out.log")
    assert len(kept) > 300 and kept == read("long.log")[:len(kept)]


def test_export_fails_for_a_line_that_it_cannot_read_but_not_for_a_title(liftbench):
    Path("in.log").write_text("My drive\n" + MIXED)
    liftbench("export", "in.log", "x.asc")
    Path("in.log").write_text(MIXED + "(5.0) can0 123#1\n")
    assert "in.log:7: " in liftbench("export", "in.log", "x.asc", expect=3).stderr
    Path("in.log").write_text("base hex\n1.0 1 123 Rx d 2 11\n")
    liftbench("export", "in.log", "x.asc", "--force", expect=2)
    assert len(read("x.asc")) == 6


def test_delta_times_give_no_output_until_they_are_named(liftbench):
    Path("td.log").write_text("".join(f"({delta:010.6f}) can0 123#\n"
                                      for delta in [0, 0.1001, 0.0999, 0.1002, 0.0998]))
    done = liftbench("sniff", "td.log", "--table", expect=2)
    assert "--delta-times" in done.stderr and done.stdout == ""
    assert " 100.000 " in liftbench("sniff", "td.log", "--table", "--delta-times").stdout


def test_export_does_not_replace_the_second_of_two_logs_of_one_format(liftbench):
    for ending in ["blf", "trc"]:
        liftbench("export", "in.log", f"day1.{ending}")
        liftbench("export", "in.log", f"day2.{ending}", "-n", 1)
        before = Path(f"day2.{ending}").read_bytes()
        liftbench("export", f"day1.{ending}", f"day2.{ending}", expect=2)
        assert Path(f"day2.{ending}").read_bytes() == before
