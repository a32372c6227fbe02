"""The physical port: the guest's kvaser_pci pair, the kernel's slcan, and SLCAN on a pty.

Run in `liftbench vm --adapters`.
"""

import contextlib
import json
import os
import select
import socket
import struct
import subprocess
import threading
import time
import tty
from pathlib import Path

import pytest

from boards import OPENS, bench, board, liftbench, preflash, running


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("opens.yaml").write_text(OPENS)


def ip(words):
    return subprocess.check_output(["ip", "-details", "-json", "link", *words.split()], text=True)


def settings_of(interface):
    settings = json.loads(ip(f"show {interface}"))[0]["linkinfo"]["info_data"]
    return settings["bittiming"]["bitrate"], settings["restart_ms"]


def plant_is_heard(interface):
    return subprocess.check_output(["candump", "-n", "1", "-T", "300",
                                    f"{interface},00000400:1FFFFFFF"])


@pytest.fixture
def kvaser():
    for words in ["set can0 down", "set can0 type can bitrate 125000 restart-ms 0", "set can0 up",
                  "set can1 down", "set can1 type can bitrate 250000", "set can1 up"]:
        ip(words)
    preflash("port: can0, wires: bus")


def test_an_adapter_that_is_down_is_set_up_and_a_scenario_passes(kvaser):
    ip("set can0 down")
    with board("--can", "can1"):
        assert "PASS" in liftbench("run", "opens.yaml")
        assert settings_of("can0") == (250000, 100)
        assert "restarts in 100 ms" in liftbench("doctor")
    assert "nobody acknowledges" in liftbench("doctor", code=2)


def test_only_up_changes_the_bit_rate_of_an_adapter_that_is_up(kvaser):
    for command in [("run", "opens.yaml"), ("run", "opens.yaml", "--flash"), ("flash",),
                    ("doctor",)]:
        assert "can0 is up at 125000 bit/s, and this bench needs" in liftbench(*command, code=2)
        assert settings_of("can0") == (125000, 0)
    liftbench("up")
    assert settings_of("can0") == (250000, 100)


def test_a_link_that_goes_down_is_named_and_the_run_goes_on_when_it_is_back(kvaser):
    liftbench("up")
    with board("--can", "can1"), running(1, code=3) as result:
        ip("set can0 down")
        time.sleep(0.1)
        ip("set can0 up")
        assert plant_is_heard("can1")
    assert "on can0: the link was down" in result["reason"] and result["sim_seconds"] == 1


class Adapter(threading.Thread):
    """An SLCAN adapter between a pty and vcan3, where the board is."""

    def __init__(self):
        super().__init__(daemon=True)
        self.near, self.far = os.openpty()
        tty.setraw(self.far)
        os.set_blocking(self.near, False)
        self.path = os.ttyname(self.far)
        self.bus = socket.socket(socket.AF_CAN, socket.SOCK_RAW, socket.CAN_RAW)
        self.bus.bind(("vcan3",))
        self.commands = []
        self.takes = self.gives = self.plugged = True
        self.start()

    def say(self, text):
        with contextlib.suppress(BlockingIOError):
            os.write(self.near, text.encode())

    def run(self):
        rest = b""
        while self.plugged:
            ready = select.select([self.bus, *[self.near] * self.takes], [], [], 0.02)[0]
            if self.bus in ready:
                identifier, size, data = struct.unpack("=IB3x8s", self.bus.recv(16))
                if self.gives:
                    self.say(f"T{identifier & 0x1FFFFFFF:08X}{size}{data[:size].hex()}\r")
            if self.near in ready:
                *lines, rest = (rest + os.read(self.near, 4096)).split(b"\r")
                for line in map(bytes.decode, lines):
                    if line.startswith("T"):
                        identifier = int(line[1:9], 16) | socket.CAN_EFF_FLAG
                        self.bus.send(struct.pack("=IB3x8s", identifier, int(line[9]),
                                                  bytes.fromhex(line[10:])))
                    elif not line.startswith("t"):
                        self.commands.append(line)
        os.close(self.near)

    def unplug(self):
        self.plugged = False
        self.join()


@pytest.fixture
def adapter():
    preflash("port: can0, wires: bus")
    with board("--can", "vcan3"):
        plugged = Adapter()
        yield plugged
        plugged.unplug()


@pytest.fixture
def slcan(adapter):
    with subprocess.Popen(["slcand", "-F", adapter.path, "slcan0"],
                          stdout=subprocess.DEVNULL) as daemon:
        while not Path("/sys/class/net/slcan0").exists():
            assert daemon.poll() is None
            time.sleep(0.05)
        bench("port: slcan0, wires: bus")
        yield adapter
        daemon.terminate()


def test_an_slcan_adapter_on_a_serial_port_passes_and_is_missed_when_unplugged(adapter):
    bench(f"port: {adapter.path}, wires: bus")
    assert "PASS" in liftbench("run", "opens.yaml")
    assert adapter.commands[1:4] == ["C", "S5", "O"]
    with running(60, code=3) as result:
        adapter.unplug()
    assert f"{adapter.path} has gone" in result["reason"]


def test_a_serial_port_that_slcand_has_is_left_alone(slcan):
    bench(f"port: {slcan.path}, wires: bus")
    assert "a program such as slcand is using" in liftbench("run", "opens.yaml", code=2)
    assert "S5" not in slcan.commands


def test_bus_off_is_named_and_the_adapter_restarted(slcan):
    with running(1, code=3) as result:
        slcan.say("sb256256\r")
        time.sleep(0.3)
        assert plant_is_heard("vcan3")
    assert "slcan0 went bus-off" in result["reason"] and "has restarted it" in result["log"]


def test_a_full_transmit_queue_is_the_benchs_loss(slcan):
    with running(3, code=3) as result:
        slcan.takes = False
    assert "on slcan0: its transmit queue stayed full" in result["reason"]


def test_frames_that_nobody_acknowledges_are_a_finding_about_the_board(slcan):
    with running(60, code=1) as result:
        slcan.takes = slcan.gives = False
    assert "nobody acknowledges: check power" in result["log"]
