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


def details_of(interface):
    return json.loads(ip(f"show {interface}"))[0]["linkinfo"]["info_data"]


def settings_of(interface):
    settings = details_of(interface)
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


def test_a_listen_only_adapter_is_refused_until_up_clears_that(kvaser):
    for words in ["down", "type can bitrate 250000 listen-only on", "up"]:
        ip(f"set can0 {words}")
    for command in [("run", "opens.yaml"), ("doctor",)]:
        assert "can0 is listen-only" in liftbench(*command, code=2)
    liftbench("up")
    assert "ctrlmode" not in details_of("can0") and details_of("can0")["state"] == "ERROR-ACTIVE"


class Adapter(threading.Thread):
    """An SLCAN adapter between a pty and vcan3, where the board is. Like CANable 2.0, it answers
    nothing, and stays bus-off until its channel is opened again."""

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
        self.bus_off = False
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
                if self.gives and not self.bus_off:
                    self.say(f"T{identifier & 0x1FFFFFFF:08X}{size}{data[:size].hex()}\r")
            if self.near in ready:
                *lines, rest = (rest + os.read(self.near, 4096)).split(b"\r")
                for line in map(bytes.decode, lines):
                    self.obey(line)
        os.close(self.near)

    def obey(self, line):
        if line.startswith("T") and not self.bus_off:
            identifier = int(line[1:9], 16) | socket.CAN_EFF_FLAG
            self.bus.send(struct.pack("=IB3x8s", identifier, int(line[9]),
                                      bytes.fromhex(line[10:])))
        elif not line.startswith(("t", "T")):
            self.commands.append(line)
            self.bus_off = self.bus_off and line != "O"

    def unplug(self):
        self.plugged = False
        self.join()


class Usbtin(Adapter):
    """It answers every line. While the file `off` is there, nobody empties its three buffers."""

    def __init__(self):
        self.buffers = []
        self.bells = 0
        super().__init__()

    def obey(self, line):
        if line.startswith(("t", "T")):
            full = len(self.buffers) == 3
            self.bells += full
            self.buffers += [] if full else [line]
            self.say("\a" if full else "Z\r")
        elif line == "F":
            self.say("F24\r" if self.buffers else "F00\r")
        else:
            self.say("\r" if line in ("C", "S5", "O", "f0", "f1", "f2") else "\a")
        while self.buffers and not os.path.exists("off"):
            super().obey(self.buffers.pop(0))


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
    said = liftbench("run", "opens.yaml")
    assert "PASS" in said and "lost frames unknown" in said
    assert adapter.commands[1:4] == ["C", "S5", "O"]
    with running(60, code=3) as result:
        adapter.unplug()
    assert f"{adapter.path} has gone" in result["reason"]


def test_an_adapter_that_is_silently_bus_off_does_not_get_the_board_blamed(adapter):
    bench(f"port: {adapter.path}, wires: bus")
    with running(60, code=3) as result:
        adapter.bus_off = True
    assert "heard the bus again only after a restart" in result["reason"]
    assert not {"lost_frames", "error_frames"} & result["realtime"].keys()
    assert "does not report a full transmit queue" in result["realtime"]["uncounted"][0]


def test_a_power_cut_of_a_lone_board_passes_on_an_adapter_that_answers():
    preflash("port: can0, wires: bus")
    Path("cut.yaml").write_text("""
        steps:
          - {power_off: door-front, for: 300ms}
          - wait: 300ms
          - {expect: bus.NodeStatus_3.state == STARTING and bus.NodeStatus_3.age < 0.1, within: 1s}
          - press: HallCall_1_Front_Up
          - {expect: plant.gap_front > 5, within: 2s}
        """)
    with board("--can", "vcan3") as process:
        usbtin = Usbtin()
        bench(f"port: {usbtin.path}, wires: bus, commands: {{"
              f"power_off: [sh, -c, ': >off; kill -USR1 {process.pid}'], "
              f"power_on: [sh, -c, 'rm off; kill -USR2 {process.pid}']}}")
        assert "0 frames lost" in liftbench("run", "cut.yaml")
        assert usbtin.bells > 0
        assert "the adapter reports no errors" in liftbench("doctor")
        usbtin.unplug()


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
    assert details_of("slcan0")["restart_ms"] == 0


def test_an_old_error_count_is_no_fault_and_up_clears_it(slcan):
    liftbench("up")
    slcan.say("sw000100\r")
    said = liftbench("doctor")
    assert "over 95 errors from earlier use" in said and "does not report a full" in said
    liftbench("up")
    assert details_of("slcan0")["state"] == "ERROR-ACTIVE"


def test_a_full_transmit_queue_is_the_benchs_loss(slcan):
    with running(3, code=3) as result:
        slcan.takes = False
    assert "on slcan0: its transmit queue stayed full" in result["reason"]


def test_frames_that_nobody_acknowledges_are_a_finding_about_the_board(slcan):
    with running(60, code=1) as result:
        slcan.takes = slcan.gives = False
    assert "nobody acknowledges: check power" in result["log"]
