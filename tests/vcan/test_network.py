"""Process nodes on a bench from a DBC. Run as `test_vcan.py` is."""

import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from networks import CYCLE, LIFTBENCH, liftbench, run, traced, write, write_network


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_network()


def command(script):
    return json.dumps([sys.executable, script])


def test_candump_shows_our_fd_frames():
    write({"case.yaml": 'steps: [set: Objects Range=258, send: "123##0AABB", wait: 60ms]'})
    with subprocess.Popen(["candump", "-L", "-n", "3", "-T", "10000", "vcan0"], text=True,
                          stdout=subprocess.PIPE) as dump:
        while "vcan0 " not in Path("/proc/net/can/rcvlist_all").read_text():
            assert dump.poll() is None
        liftbench("run", "case.yaml", "--dbc", "radar.dbc", "--bitrate", "500k",
                  "--data-bitrate", "2M", "--port", "vcan0")
        # Newer kernels also set CANFD_FDF, which is 4, among the flags.
        frames = [line.split()[2].replace("##4", "##0").replace("##5", "##1")
                  for line in dump.stdout]
    assert "123##0AABB" in frames and frames[-1] == "300##1" + "00" * 62 + "0201"


def test_a_python_can_program_passes_and_bears_corrupt_and_unplug():
    write({"bench.yaml": f"""
        dbc: body.dbc
        bitrate: 500k
        nodes: {{BCM: {{command: {command("bcm.py")}}}}}
        messages: {{EngineData: {{counter: Alive}}}}
        """})
    result = run("""
      - set: EngineData Rpm=900
      - {expect: bus.Lamps.Daytime, within: 100ms}
      - {corrupt: EngineData, part: counter, for: 400ms}
      - {expect: not bus.Lamps.Daytime, within: 300ms}
      - {expect: bus.Lamps.Daytime, within: 500ms}
      - {unplug: BCM, for: 400ms}
      - wait: 1ms
      - {expect_no_frame: Lamps, for: 390ms}
      - {expect_frame: "200#00", within: 50ms}
      - {expect_frame: "200#01", within: 200ms}
      """)
    assert [fault["hits"] > 0 for fault in result["faults"]] == [True, True]
    assert result["realtime"]["lost_frames"] == 0


def test_a_python_can_program_talks_can_fd_and_is_held_to_its_period():
    write({"bench.yaml": f"""
        dbc: body.dbc
        bitrate: 500k
        data_bitrate: 2M
        nodes: {{BCM: {{command: {command("bcm.py")}}}}}
        messages: {{EngineData: {{counter: Alive}}, "*": {{fd: true}}}}
        """})
    run("\n  - set: EngineData Rpm=900\n  - {expect: bus.Lamps.Daytime, within: 100ms}")
    assert {frame[:6] for _, _, frame in traced()} == {"100##1", "200##1"}

    write({"bench.yaml": Path("bench.yaml").read_text().replace("Alive}", "Alive}, Lamps: "
                                                                "{period: 500ms}")})
    [violation, *_] = run(" [wait: 1s]", code=1)["violations"]
    assert violation["monitor"] == "bus-contract" and "Lamps" in violation["detail"]


GATEWAY = """
import json, os, socket, struct
body, power = (socket.socket(socket.AF_CAN, socket.SOCK_RAW, socket.CAN_RAW) for _ in range(2))
power.setsockopt(socket.SOL_CAN_RAW, socket.CAN_RAW_FD_FRAMES, 1)
body.bind((os.environ["LIFTBENCH_BUS_BODY"],))
power.bind((os.environ["LIFTBENCH_BUS_POWER_2"],))
print([(bus["name"], bus["data_bitrate"]) for bus in
       json.load(open(os.environ["LIFTBENCH_CONFIG"]))["buses"]])
while True:
    body.send(struct.pack("=IB3x2s6x", 0x300, 2, power.recv(72)[70:]))
"""


def test_a_gateway_joins_a_classic_and_an_fd_bus():
    write({"gateway.py": GATEWAY,
           "radar.dbc": Path("radar.dbc").read_text().replace("Vector__XXX", "Gateway"),
           "dash.dbc": 'BU_: Gateway Dash\nBO_ 768 Objects: 2 Gateway\n SG_ Range : 0|16@1+ (1,0) '
                       f'[0|500] "m" Dash\n{CYCLE}BA_ "GenMsgCycleTime" BO_ 768 50;',
           "bench.yaml": f"""
        buses:
          body: {{dbc: dash.dbc, bitrate: 125k}}
          power-2: {{dbc: radar.dbc, bitrate: 500k, data_bitrate: 2M}}
        nodes: {{Gateway: {{command: {command("gateway.py")}}}}}
        """})
    run("""
      - {expect_output: "[('body', 0), ('power-2', 2000000)]", within: 100ms}
      - set: Objects Range=258
      - {expect: body.Objects.Range == 258, within: 100ms, for: 200ms}
      """)
    assert {(channel, frame[-4:], len(frame)) for _, channel, frame in traced()[-4:]} == {
        ("body", "0201", 8), ("power-2", "0201", 134)}


# It listens only after a second. It asks for blocks of four frames, 5 ms apart.
DIAGNOSTICS = """
import os, socket, time
time.sleep(1)
link = socket.socket(socket.AF_CAN, socket.SOCK_DGRAM, socket.CAN_ISOTP)
SOL_CAN_ISOTP, CAN_ISOTP_RECV_FC = 106, 2
link.setsockopt(SOL_CAN_ISOTP, CAN_ISOTP_RECV_FC, bytes([4, 5, 0]))
link.bind((os.environ["LIFTBENCH_BUS"], 0x7E0, 0x7E8))
while True:
    request = link.recv(4096)
    if request[0] == 0x31:
        for _ in range(2):
            link.send(b"\\x7F\\x31\\x78")
            time.sleep(1.2)
    link.send(bytes([request[0] | 0x40]) + request[:0:-1])
"""


def test_uds_talks_to_the_kernels_iso_tp_of_a_process_that_is_awaited_until_it_listens():
    write({"ecu.py": DIAGNOSTICS, "bench.yaml": f"""
        plant: none
        bitrate: 500k
        nodes:
          ecu:
            command: {command("ecu.py")}
            diagnostics: {{request: 0x7E0, response: 0x7E8}}
        """})
    data = bytes(range(200))
    result = run(f"""
      - {{uds: 22 F1 90, reply: 62 90 F1, within: 50ms}}
      - {{uds: 2E {data.hex(" ")}, reply: 6E {data[::-1].hex(" ")}}}
      - {{uds: 31 01, reply: 71 01}}
      """)
    assert result["warnings"] == [] and result["sim_seconds"] > 2.4
    frames = [(time, frame) for time, _, frame in traced()]
    assert sum(frame.startswith("7E8#300405") for _, frame in frames) == 7
    gaps = [later - time for (time, frame), (later, after) in zip(frames, frames[1:])
            if frame[:5] == after[:5] == "7E0#2"]
    assert len(gaps) == 21 and 0.005 <= min(gaps) and max(gaps) < 0.006


def test_uds_talks_to_the_kernels_iso_tp_in_fd_frames():
    # Such a socket ignores classic frames. The option is its MTU, its frames' length, and flags.
    program = DIAGNOSTICS.replace(
        "link.bind", "link.setsockopt(SOL_CAN_ISOTP, 5, bytes([72, 64, 1]))\nlink.bind")
    write({"ecu.py": program, "bench.yaml": f"""
        plant: none
        bitrate: 500k
        data_bitrate: 2M
        nodes:
          ecu:
            command: {command("ecu.py")}
            diagnostics: {{request: 0x7E0, response: 0x7E8, fd: true}}
        """})
    data = bytes(range(200))
    run(f"""
      - {{uds: 2E {data.hex(" ")}, reply: 6E {data[::-1].hex(" ")}}}
      """)
    assert all("##1" in frame for _, _, frame in traced())


def test_a_client_types_to_a_process_and_gets_the_bytes_of_its_uds_answer(monkeypatch):
    monkeypatch.syspath_prepend(Path(LIFTBENCH).resolve().parents[1] / "lib/python3/dist-packages")
    write({"ecu.py": DIAGNOSTICS.replace("request[:0:-1]", "input().encode()"), "bench.yaml": f"""
        plant: none
        bitrate: 500k
        nodes:
          ecu:
            command: {command("ecu.py")}
            diagnostics: {{request: 0x7E0, response: 0x7E8}}
        """})
    with importlib.import_module("liftbench").start(bench="bench.yaml") as bench:
        bench.type("a name of several frames")
        assert bench.uds("22 F1 90") == b"\x62a name of several frames"


def test_a_process_reads_what_is_typed_and_is_named_if_it_never_listens():
    write({"echo.sh": 'echo ready; while read -r line; do echo "got <$line>"; done',
           "bench.yaml": """
        plant: none
        bitrate: 500k
        start_timeout: 300ms
        nodes: {shell: {command: [sh, echo.sh]}}
        """})
    result = run("""
      - expect_output: ready
      - type: status $HOME
      - {expect_output: got <status $HOME>, within: 100ms}
      - reset: shell
      - {expect_output: ready, within: 500ms}
      - type: again
      - {expect_output: got <status, within: 100ms}
      """, code=1)
    assert result["failure"]["step"] == 7 and "got <again>" in result["failure"]["seen"][0]
    assert 'node "shell" was not listening on lbnode1 after 300 ms' in result["warnings"][0]
