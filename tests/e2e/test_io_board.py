"""What the bench refuses of an I/O board, and what `doctor` says. tests/vcan has the runs."""

import contextlib
import re
import subprocess
from pathlib import Path

import can
import pytest

import images


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_bench(io="", rest=""):
    Path("b.yaml").write_text(f"""plant: none
bitrate: 250k
nodes:
  ecu:
    placement: external
    port: can0
    io: {{port: ./io, board: nucleo-g474re, {io}}}
{rest}""")


@pytest.mark.parametrize("io, step, words", [
    ("pins: {PB0: PA2}", "wait: 1s", r"b.yaml:7: PA2 of the I/O board is its serial port"),
    ("pins: {PB0: PE3}", "wait: 1s", r"b.yaml:7: PE3 of the I/O board"),
    ("reset: PA13", "wait: 1s", r"b.yaml:7: PA13 of the I/O board"),
    ("pins: {PB0: PB5, PB1: PB5}", "wait: 1s", r"b.yaml:7: .*goes to the node's PB0 already"),
    ("pins: {PB0: PB5, PB0: PB6}", "wait: 1s", r"b.yaml:7: .*given twice"),
    ("power: PB5", "set: pin.ecu PB5=1", r"s.yaml:1: .*switches the power"),
    ("", "set: pin.ecu PA3=1", r"s.yaml:1: .*PA3 of the I/O board is its serial port"),
    ("", "set: pin.ecu PA4.volts=5", r"s.yaml:1: .*3\.3"),
    ("", "set: pin.ecu PB0.volts=1", r"s.yaml:1: .*PA4 or PA6"),
    ("", "set: pin.ecu PB0.duty=0.5", r"s.yaml:1: .*PA8, PA0, PA6 or PB6"),
])
def test_bad_wiring_is_refused_with_its_line(liftbench, io, step, words):
    write_bench(io)
    Path("s.yaml").write_text(f"steps: [{step}]")
    said = liftbench("run", "s.yaml", "--bench", "b.yaml", expect=2).stderr
    assert re.search(words, said), said


@contextlib.contextmanager
def board(program, *options, name="io"):
    with subprocess.Popen([program + "-emulator", "--flash", name + ".bin", "--serial", name,
                           "--baud", "1000000", *options],
                          stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield
        finally:
            process.terminate()


@pytest.mark.parametrize("options, words", [
    (["--board", "nucleo-g474re", "--image", images.G474_IMAGES / "io.elf"], "answers within"),
    (["--image", images.IMAGES / "io.elf"], 'write "board: nucleo-f103rb" under "io"'),
    (["--board", "nucleo-g474re"], "run `liftbench flash ecu.io`"),
])
def test_doctor_tells_what_is_on_the_port(liftbench, program, options, words):
    write_bench()
    with board(program, *options):
        assert words in liftbench("doctor", "--bench", "b.yaml", expect=None).stdout


def test_an_io_board_is_flashed_by_its_name_and_then_answers(liftbench, program):
    write_bench("flash: serial")
    with board(program, "--board", "nucleo-g474re", "--boot0"):
        assert "verified" in liftbench("flash", "ecu.io", "--bench", "b.yaml").stderr
        assert "answers within" in liftbench("doctor", "--bench", "b.yaml", expect=None).stdout


def test_its_pins_float_before_it_is_greeted_and_once_the_bench_falls_silent(program):
    hello, ping, watch, drive, level = range(5)
    low, floating = 0, 2
    image = ("--image", images.IMAGES / "io.elf", "--pins", "wires")

    def send(line, kind, count, detail=0):
        name = kind << 24 | count % 256 << 16 | detail
        line.send(can.Message(arbitration_id=name, data=bytes(4)))

    with board(program, *image, name="probe"), board(program, *image, "--wire", "PA0=PA0"), \
            can.Bus(interface="slcan", channel="io", sleep_after_open=0.1) as io, \
            can.Bus(interface="slcan", channel="probe", sleep_after_open=0.1) as probe:
        send(probe, hello, 0)
        send(probe, watch, 1, 1)
        levels = []
        for count in range(2, 500):
            send(probe, ping, count)
            while answer := probe.recv(0.02):
                if answer.arbitration_id >> 24 == level:
                    levels.append(answer.arbitration_id & 0xFF)
                    if len(levels) == 1:
                        send(io, hello, 0)
                        send(io, drive, 1, 3)
            if low in levels and levels[-1] == floating:
                break
    assert levels[0] == floating and low in levels and levels[-1] == floating
