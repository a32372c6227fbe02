"""Two stand-alone emulated boards, wired pin to pin: an I/O board, and a node with only GPIO."""

import contextlib
import json
import signal
import sys
from pathlib import Path

import pytest

from boards import IMAGES, emulator, liftbench, running

sys.path.append(str(Path(__file__).parents[1] / "e2e"))
import gpio_lift  # noqa: E402
import images  # noqa: E402

EMULATED = "image: button.elf"
EXTERNAL = "placement: external, port: vcan3, io: {port: ./io, board: %s, pins: {PC13: PB5}%s}"
BUTTON = """nodes:
  button: {controllers: [HallButtonControl_3_Front_Up], %s}
connect:
  pin.button.PA0.open_drain: not wire.HallCall_3_Front_Up
  wire.HallLight_3_Front_Up: not pin.button.PC13
"""

LIGHTS = """
steps:
  - {expect: not wire.HallLight_3_Front_Up, for: 200ms}
  - press: HallCall_3_Front_Up
  - {expect: wire.HallLight_3_Front_Up, within: 200ms}
  - {expect: bus.HallCall_3_Front_Up, within: 300ms}
  - {expect: wire.HallLight_3_Front_Up, for: 500ms}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextlib.contextmanager
def desk(image, model, *wires):
    """Gives the I/O board's process."""
    io_image = IMAGES / ("stm32g474/io.elf" if model == "nucleo-g474re" else "io.elf")
    with emulator("--flash", "node.bin", "--image", image, "--can", "vcan3", "--pins", "wires"), \
            emulator("--flash", "io.bin", "--image", io_image, "--board", model, "--serial", "io",
                     "--baud", "1000000", "--pins", "wires", "--wire", *wires) as io_board:
        yield io_board


@pytest.mark.parametrize("model, line, wire", [("nucleo-f103rb", ", reset: PB6", "PB6=NRST"),
                                               ("nucleo-g474re", ", power: PB6", "PB6=POWER")])
def test_a_scenario_passes_on_real_pins_with_only_the_nodes_entry_changed(tmp_path, model, line,
                                                                          wire):
    gpio_lift.build(tmp_path)
    Path("lights.yaml").write_text(LIGHTS)
    Path("bench.yaml").write_text(BUTTON % EMULATED)
    liftbench("run", "lights.yaml")
    Path("bench.yaml").write_text(BUTTON % (EXTERNAL % (model, line)))
    with desk("button.elf", model, "PA0=PA0", "PB5=PC13", wire):
        # The second run passes only if the node has forgotten the first one's call.
        results = liftbench("run", "lights.yaml", "--repeat", "2", "--json").splitlines()[:2]
    for result in map(json.loads, results):
        [delays] = result["realtime"]["io_boards"]
        assert delays["node"] == "button"
        assert 0 < delays["median_output_delay_s"] <= delays["worst_output_delay_s"]
        assert delays["worst_input_delay_s"] > 0


def test_firmware_that_never_lights_its_lamp_fails_on_real_pins(tmp_path):
    gpio_lift.build(tmp_path, "calls ? 1 << 29 : 1 << 13", "1 << 13")
    Path("lights.yaml").write_text(LIGHTS)
    Path("bench.yaml").write_text(BUTTON % (EXTERNAL % ("nucleo-f103rb", ", reset: PB6")))
    with desk("button.elf", "nucleo-f103rb", "PA0=PA0", "PB5=PC13", "PB6=NRST"):
        assert "wire.HallLight_3_Front_Up" in liftbench("run", "lights.yaml", code=1)


# PB0 follows PA0. TIM3 gives PA6 a wave of 2 kHz, whose duty is PA1's voltage over 3.3 V.
MIRROR = images.SET_UP + """
    REG(0x40021018) |= 0x208;
    REG(0x4002101C) |= 2;
    REG(0x40010800) = 0x4B444B04;
    REG(0x40010C00) = 0x44444442;
    REG(0x4000042C) = 3999;
    REG(0x40000418) = 0x68;
    REG(0x40000420) = REG(0x40000400) = 1;
    REG(0x40012434) = 1;
    REG(0x40012408) = 1;
    REG(0xE000E014) = 7999;
    REG(0xE000E010) = 7;
    for (;;) {
        REG(0x40012408) = 1;
        __asm__ volatile("wfi");
        REG(0x40010C0C) = REG(0x40010808) & 1;
        REG(0x40000434) = REG(0x4001244C) * 4000 / 4095;
    }
"""


def test_it_gives_voltages_and_waves_and_measures_duty_and_frequency():
    images.bare(MIRROR, "void on_tick(void) {}")
    Path("bench.yaml").write_text("""
        {plant: none, bitrate: 250k, nodes: {ecu: {placement: external, port: vcan3,
         io: {port: ./io, board: nucleo-g474re, pins: {PA1: PA4}, reset: PB6}}}}""")
    Path("s.yaml").write_text("""
        steps:
          - set: pin.ecu PA1.volts=0.825 PA0.duty=0.3 PA0.hz=10
          - {expect: 0.24 < pin.ecu.PA6.duty < 0.26 and 1990 < pin.ecu.PA6.hz < 2010, within: 200ms}
          - {expect: 0.27 < pin.ecu.PB0.duty < 0.33 and 9.7 < pin.ecu.PB0.hz < 10.3, within: 1s,
             for: 300ms}
    """)
    with desk("mine.elf", "nucleo-g474re", "PA0=PA0", "PA4=PA1", "PA6=PA6", "PB0=PB0", "PB6=NRST"):
        liftbench("run", "s.yaml")


@pytest.mark.parametrize("how, words", [(signal.SIGKILL, "has gone"),
                                        (signal.SIGUSR1, "has stopped answering"),
                                        (signal.SIGUSR2, "has let its pins float")])
def test_an_io_board_that_vanishes_makes_the_run_invalid(tmp_path, how, words):
    gpio_lift.build(tmp_path)
    Path("bench.yaml").write_text(BUTTON % (EXTERNAL % ("nucleo-f103rb", ", reset: PB6")))
    with desk("button.elf", "nucleo-f103rb", "PA0=PA0", "PB5=PC13", "PB6=NRST") as io_board, \
            running(5, code=3) as result:
        io_board.send_signal(how)
    assert f'the I/O board of node "button" {words}' in result["reason"]
