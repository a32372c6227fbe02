"""Ports, adapters and external nodes on a bench from a DBC. Run in `liftbench vm --adapters`.

The guest's kernel drives no emulated CAN FD adapter, so a mock of `ip` makes can0 look like one.
"""

import contextlib
import os
import select
import shutil
import socket
import struct
import threading
from pathlib import Path

import pytest

from networks import ip, liftbench, link, run, write, write_network

BENCH = ("--bench", "bench.yaml")
FD = ("--dbc", "radar.dbc", "--bitrate", "500k", "--data-bitrate", "2M")
BRIEFLY = ("run", "--duration", "60ms")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_network()


@pytest.fixture
def kvaser():
    for name in ("can0", "can1"):
        for words in ("down", "type can bitrate 500000", "up"):
            ip(f"set {name} {words}")


def bitrate_of(interface):
    return link(interface)["linkinfo"]["info_data"]["bittiming"]["bitrate"]


@contextlib.contextmanager
def ecu(interface, periodic=True):
    """A BCM with neither NodeStatus nor our addresses. Gives the list of the requests it gets."""
    requests, stop = [], threading.Event()

    def serve(bus):
        while not stop.is_set():
            identifier, data = struct.unpack("=I4x8s", bus.recv(16)) if bus_ready(bus) else (0, b"")
            if identifier == 0x100 and periodic:
                bus.send(struct.pack("=IB3x?7x", 0x200, 1, any(data[1:3])))
            elif identifier not in (0, 0x100):
                requests.append(f"{identifier:X}#{data[:3].hex()}")
                bus.send(struct.pack("=IB3x3B5x", 0x7E8, 8, 2, data[1] | 0x40, data[2]))
            elif periodic:
                bus.send(struct.pack("=IB3x8x", 0x200, 1))

    with socket.socket(socket.AF_CAN, socket.SOCK_RAW, socket.CAN_RAW) as bus:
        bus.bind((interface,))
        thread = threading.Thread(target=serve, args=[bus])
        thread.start()
        try:
            yield requests
        finally:
            stop.set()
            thread.join()


def bus_ready(bus):
    return select.select([bus], [], [], 0.025)[0]


def external_bench(period):
    write({"bench.yaml": f"""
        dbc: body.dbc
        bitrate: 500k
        nodes:
          BCM: {{placement: external, port: can0, diagnostics: {{request: 0x7E0, response: 0x7E8}}}}
        messages: {{Lamps: {{period: {period}}}}}
        """})


def test_an_ecu_that_is_known_only_by_its_dbc_is_found_tested_and_reset(kvaser):
    external_bench("20ms")
    with ecu("can1") as requests:
        assert 'node "BCM" on can0 sends Lamps' in liftbench("doctor", *BENCH)
        run("""
          - set: EngineData Rpm=900
          - {expect: bus.Lamps.Daytime, within: 100ms}
          - reset: BCM
          - wait: 200ms
          - uds: 10 03
          """)
    assert requests == ["7E0#021101", "7E0#021003"]
    assert "sent none of its periodic messages" in liftbench("doctor", *BENCH, code=2)


def test_doctor_asks_a_silent_ecu_at_its_own_address(kvaser):
    external_bench("events")
    with ecu("can1", periodic=False) as requests:
        assert "answers TesterPresent" in liftbench("doctor", *BENCH)
        run(" [uds: 10 03]")
    assert requests == ["7E0#023e00", "7E0#021003"]
    assert "does not answer TesterPresent at 7E0" in liftbench("doctor", *BENCH, code=2)


def test_a_rest_bus_goes_out_on_an_adapter_that_has_its_bit_rate(kvaser):
    arguments = (*BRIEFLY, "--dbc", "body.dbc", "--port", "can0", "--bitrate")
    assert "can0 is up at 500000 bit/s" in liftbench(*arguments, "250k", code=2)
    with socket.socket(socket.AF_CAN, socket.SOCK_RAW, socket.CAN_RAW) as bus:
        bus.bind(("can1",))
        liftbench(*arguments, "500k")
        assert {struct.unpack_from("=I", bus.recv(16, socket.MSG_DONTWAIT))[0]
                for _ in range(4)} == {0x100, 0x200}


def test_up_gives_each_bus_its_own_rate_and_down_removes_only_vcan(kvaser):
    write({"bench.yaml": """
        buses:
          body: {dbc: body.dbc, bitrate: 125k, ports: [can0]}
          spare: {bitrate: 250k}
          front: {dbc: radar.dbc, bitrate: 1M, data_bitrate: 2M, ports: [vcan7]}
        nodes: {BCM: {placement: external, buses: [body, spare], ports: {spare: can1}}}
        """})
    report = liftbench("doctor", *BENCH, code=2)
    assert "needs 125000" in report and "needs 250000" in report and "vcan7: no such" in report
    liftbench("up", *BENCH)
    assert (bitrate_of("can0"), bitrate_of("can1"), link("vcan7")["mtu"]) == (125000, 250000, 72)
    assert "vcan7: removed" in liftbench("down", *BENCH) and "UP" in link("can0")["flags"]


def test_a_vcan_with_no_room_for_fd_is_refused_until_up_mends_it():
    ip("add dev vcan8 type vcan")
    ip("set vcan8 mtu 16 up")
    for command in (BRIEFLY, ["doctor"]):
        assert "vcan8 has the MTU of classic" in liftbench(*command, *FD, "--port", "vcan8", code=2)
    liftbench("up", *FD, "--port", "vcan8")
    assert "carries CAN FD" in liftbench("doctor", *FD, "--port", "vcan8")
    assert "vcan8: removed" in liftbench("down", *FD, "--port", "vcan8")


def test_a_classic_adapter_is_refused_for_an_fd_bus_and_left_as_it_is(kvaser):
    for command in (BRIEFLY, ["doctor"], ["up"]):
        assert "can0 has no CAN FD" in liftbench(*command, *FD, "--port", "can0", code=2)
    assert "UP" in link("can0")["flags"]


# It keeps a data bit rate in a file, and prints it as iproute2 does for an FD controller.
MOCK_IP = """#!/bin/sh
case "$*" in
"link set dev can0 type can bitrate "*" dbitrate "*" fd on")
    {ip} link set dev can0 type can bitrate "$8" && echo "${{10}}" >{rate} ;;
"-details link show dev can0")
    if [ -e {rate} ]; then
        {ip} "$@" | sed 's/ mtu 16 / mtu 72 /'
        printf '\\t  dbitrate %s dsample-point 0.750\\n' "$(cat {rate})"
    else
        {ip} "$@"
    fi
    printf '\\t  mock: dtseg1 1..32 dtseg2 1..16\\n' ;;
*) exec {ip} "$@" ;;
esac
"""


def test_only_up_changes_the_fd_settings_of_an_adapter_that_is_up(kvaser, monkeypatch):
    rate = Path("rate").absolute()
    write({"ip": MOCK_IP.format(ip=shutil.which("ip"), rate=rate)})
    Path("ip").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    on_can0 = (*FD, "--port", "can0")
    assert "can0 is up without CAN FD" in liftbench(*BRIEFLY, *on_can0, code=2)
    assert not rate.exists()
    assert "500000 bit/s, with CAN FD at 2000000" in liftbench("up", *on_can0)
    faster = (*on_can0, "--data-bitrate", "5M")
    assert "with a data bit rate of 2000000" in liftbench(*BRIEFLY, *faster, code=2)
    assert rate.read_text() == "2000000\n"
    ip("set can0 down")
    assert "with CAN FD at 5000000" in liftbench("doctor", *faster)
