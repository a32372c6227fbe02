"""Emulated boards on a bench without the lift: our platform, and images that know nothing of us."""

from pathlib import Path

import pytest

import images
from dbc_projects import link_image

DBC = """
BU_: Ecu Other
BO_ 256 Beat: 1 Ecu
BO_ 512 Talk: 1 Other
BO_ 768 Long: 12 Other
"""

# It logs what it hears, and answers each frame with its ID plus one.
ECHO = """
#include <liftbench/firmware/abi.h>
static const LiftbenchHost* bench;
static void say(const char* text) {
    size_t length = 0;
    while (((const volatile char*)text)[length]) ++length;
    bench->log(bench->context, text, length);
}
uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }
bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* host) {
    bench = host;
    for (uint32_t id = 0x400; id < 0x700; id += 0x20) host->listen(host->context, id);
    host->listen(host->context, 0x10 | LIFTBENCH_REMOTE);
    host->listen(host->context, 0x10A00 | LIFTBENCH_EXTENDED); /* a wire's, on a lift */
    host->listen(host->context, 0x18DA01F1 | LIFTBENCH_EXTENDED); /* the platform's own */
    const LiftbenchBus* bus = config->buses;
    if (config->bus_count == 1 && bus->bitrate == 250000 && bus->data_bitrate == 0 &&
        config->controller_count == 0 && config->building.floors == 0 && !config->refresh_wires)
        say(bus->name);
#if LIFTBENCH_ABI_VERSION >= 2
    const LiftbenchFrame fd = {1, 12, LIFTBENCH_FD}, far = {1, 1, 0, 1};
    if (!host->send(host->context, &fd, false) && !host->send(host->context, &far, false))
        say("both refused");
#endif
    return STARTS;
}
void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    LiftbenchFrame answer = *frame;
    answer.id = (frame->id & ~LIFTBENCH_REMOTE) + 1;
    bench->send(bench->context, &answer, false);
}
void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {}
void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) { say("a wire"); }
LiftbenchTime liftbench_poll(LiftbenchTime now) { return LIFTBENCH_NEVER; }
"""

# At 250 kbit/s from the 8 MHz crystal. It sends Beat every 10 ms, and says its transmit error
# counter, in hex, for each line that it is sent.
FOREIGN = images.SET_UP + """
    REG(0x4000661C) = 1;
    REG(0x40006600) &= ~1;
    REG(0x40006400) = 0x40;
    REG(0xE000E014) = 3999;
    REG(0xE000E010) = 7;
    for (unsigned ticks = 0;; ++ticks) {
        __asm__ volatile("wfi");
        if (ticks % 20 == 0 && REG(0x40006408) & 1 << 26) {
            REG(0x40006584) = 1;
            REG(0x40006580) = 256 << 21 | 1;
        }
        if (REG(0x40004400) & 0x20 && REG(0x40004404) == '\\n') {
            const unsigned errors = REG(0x40006418) >> 16;
            const char text[] = {"0123456789ABCDEF"[errors >> 4 & 15],
                                 "0123456789ABCDEF"[errors & 15], '\\n', 0};
            say("TEC ");
            say(text);
        }
    }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.dbc").write_text(DBC)


@pytest.fixture
def run(liftbench):
    def call(bench, *steps, expect=0):
        Path("bench.yaml").write_text(bench)
        Path("case.yaml").write_text("steps:\n" + "".join(f"  - {step}\n" for step in steps))
        done = liftbench("run", "case.yaml", "--bench", "bench.yaml", expect=expect)
        assert not any(word in done.stdout + done.stderr for word in ["building", "wire"])
        return done.stdout + done.stderr
    return call


def link_echo(program, version=1, starts="true"):
    Path("echo.c").write_text(ECHO)
    link_image(program, "mine.elf", "echo.c", f"-DLIFTBENCH_ABI_VERSION={version}",
               f"-DSTARTS={starts}")


RAW_BUS = "buses: {chassis: {bitrate: 250k}}\nnodes: {Ecu: {image: mine.elf}}"
QUIET = "dbc: net.dbc\nbitrate: 250k\nnodes: {Ecu: {image: mine.elf, baud: 9600}}\n"
BEATING = QUIET + "messages: {Beat: {period: 10ms}}\n"


@pytest.mark.parametrize("version", [1, 2])
def test_our_platform_passes_on_any_id_and_tells_the_bus(program, run, version):
    link_echo(program, version)
    exchanges = [(f"{id:03X}#AB", f"{id + 1:03X}#AB") for id in range(0x400, 0x700, 0x20)]
    exchanges += [("010#R", "011#"), ("00010A00#01", "00010A01#01"),
                  ("18DA01F1#023E00", "18DA01F2#023E00"), ("18DA01F1#0322F1A0", "18DAF101#0762*")]
    said = run(RAW_BUS, *(step for frame, answer in exchanges for step in (
        f'send: "{frame}"', f'{{expect_frame: "{answer}", within: 5ms}}')),
        'send: "123#"', '{expect_no_frame: "124#", for: 10ms}',
        "reset: Ecu", "{expect_output: chassis, within: 300ms}", "wait: 10ms")
    assert ("both refused" in said) == (version == 2)


def test_a_board_that_owes_nothing_says_nothing_and_passes(program, run):
    link_echo(program)
    run(QUIET, "wait: 1s", "reset: Ecu", '{expect_no_frame: "00002001#*", for: 1s}')


def test_firmware_that_refuses_to_start_never_passes(program, run):
    link_echo(program, starts="false")
    assert "reports FAULT as it starts" in run(QUIET, "wait: 1ms", expect=2)
    link_echo(program, starts="config->reset_cause==0")
    said = run(QUIET, "wait: 10ms", "reset: Ecu", "wait: 1s", expect=1)
    assert "its firmware refused to start" in said and "is not in net.dbc" not in said


def test_the_lifts_image_is_not_flashed_in_place_of_a_missing_one(liftbench):
    Path("bench.yaml").write_text(
        "dbc: net.dbc\nbitrate: 250k\nnodes: {Ecu: {port: ./no-adapter, flash: can}}")
    said = liftbench("flash", "--bench", "bench.yaml", expect=2).stderr
    assert 'name its file under "image"' in said


@pytest.fixture
def foreign():
    images.bare(FOREIGN, before="void on_tick(void) {}")


def test_a_foreign_image_keeps_its_contract_and_answers_what_is_typed(foreign, run):
    said = run(BEATING, "wait: 1.2s", "type: errors", "{expect_output: TEC 00, within: 50ms}")
    assert "warning" not in said
    assert "TEC 01" in run(BEATING, "type: errors", "{expect_output: TEC 01, within: 50ms}",
                           expect=1)
    assert "comes too often" in run(BEATING.replace("10ms", "20ms"), "wait: 1s", expect=1)


def test_an_unplugged_chip_counts_errors_up_to_128_and_recovers(foreign, run):
    run(BEATING, "{unplug: Ecu, for: 500ms}", "wait: 400ms", "type: errors",
        "{expect_output: TEC 80, within: 50ms}", "wait: 1.6s", "type: errors",
        "{expect_output: TEC 00, within: 50ms}")


def test_a_classic_controller_destroys_fd_frames(foreign, run):
    bench = BEATING + "data_bitrate: 2M"
    run(bench, "set: Talk", "{expect_frame: Talk, within: 5ms}")
    said = run(bench, "set: Long", "wait: 50ms", expect=1)
    assert "destroyed a CAN FD frame" in said and "classic CAN controller" in said
