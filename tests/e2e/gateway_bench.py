"""A bench of two buses, one with CAN FD, whose node under test is a gateway in a library."""

import subprocess
from pathlib import Path

POWER = """VERSION ""
BU_: Engine Gateway
BO_ 256 EngineData: 8 Engine
 SG_ Crc : 0|8@1+ (1,0) [0|255] "" Gateway
 SG_ Alive : 8|4@1+ (1,0) [0|15] "" Gateway
 SG_ Rpm : 16|16@1+ (0.25,0) [0|8000] "rpm" Gateway
 SG_ Gear : 32|3@1+ (1,0) [0|4] "" Gateway
BO_ 288 Cells: 64 Engine
 SG_ Page M : 0|8@1+ (1,0) [0|1] "" Gateway
 SG_ Volts m0 : 15|12@0+ (0.01,0) [0|0] "V" Gateway
 SG_ Heat m1 : 15|12@0- (0.1,-40) [0|0] "degC" Gateway
 SG_ Ratio : 64|32@1- (1,0) [0|0] "" Gateway
 SG_ Serial : 448|64@1+ (1,0) [0|0] "" Gateway
BO_ 768 Status: 16 Gateway
 SG_ Count : 0|8@1+ (1,0) [0|255] "" Engine
 SG_ Tail : 120|8@1+ (1,0) [0|255] "" Engine
CM_ BO_ 288 "first line
second line";
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 10000;
BA_ "GenMsgCycleTime" BO_ 256 10;
BA_ "GenMsgCycleTime" BO_ 288 20;
BA_ "GenMsgCycleTime" BO_ 768 20;
VAL_ 256 Gear 0 "PARK" 1 "DRIVE" 2 "<b>odd</b>";
SIG_VALTYPE_ 288 Ratio : 1;
"""

BODY = """VERSION ""
BU_: Dash Gateway
BO_ 256 Display: 3 Gateway
 SG_ Rpm : 0|16@1+ (0.25,0) [0|8000] "rpm" Dash
 SG_ Lost : 16|1@1+ (1,0) [0|1] "" Dash
BO_ 512 Switch: 1 Dash
 SG_ Lamp : 0|1@1+ (1,0) [0|1] "" Gateway
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 10000;
BA_ "GenMsgCycleTime" BO_ 256 20;
BA_ "GenMsgCycleTime" BO_ 512 50;
"""

BENCH = """
buses:
  body: {dbc: body.dbc, bitrate: 125k}
  power: {dbc: power.dbc, bitrate: 500k, data_bitrate: 2M}
nodes:
  Gateway: {library: gateway.so}
messages:
  EngineData: {counter: Alive, checksum: {signal: Crc, kind: j1850}}
  Cells: {fd: true}
  Status: {fd: true, brs: false, counter: Count}
"""

# Display shows the engine's speed, and Status repeats the last byte of Cells.
SOURCE = """
#define LIFTBENCH_ABI_VERSION 2
#include <liftbench/firmware/abi.h>
#ifndef TIME_OUT
#define TIME_OUT 50
#endif
#ifndef STATUS_FLAGS
#define STATUS_FLAGS LIFTBENCH_FD
#endif
#ifndef LAST_BYTE
#define LAST_BYTE 63
#endif
static const LiftbenchHost* host;
static LiftbenchFrame display = {0x100, 3, 0, 0}, status = {0x300, 16, STATUS_FLAGS, 1};
static LiftbenchTime heard, due;
uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }
bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* given) {
    host = given;
    host->listen(host->context, 0x100);
    host->listen(host->context, 0x120);
    return config->bus_count == 2;
}
void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (frame->bus != 1) return;
    if (frame->id == 0x120) status.data[15] = frame->data[LAST_BYTE];
    if (frame->id != 0x100) return;
    display.data[0] = frame->data[2];
    display.data[1] = frame->data[3];
    heard = now;
}
void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (frame->bus == 1) status.data[0] = frame->data[0] + 1;
}
void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) {}
LiftbenchTime liftbench_poll(LiftbenchTime now) {
    if (now < due) return due;
    display.data[2] = now - heard > TIME_OUT * LIFTBENCH_MS;
    host->send(host->context, &display, true);
    host->send(host->context, &status, true);
    return due += 20 * LIFTBENCH_MS;
}
"""


def build_library(program: str, path: Path, source: str = SOURCE, **defines: object) -> None:
    subprocess.run(["gcc", "-shared", "-fPIC", f"-I{Path(program).parents[1]}/include", "-xc", "-",
                    *(f"-D{name}={value}" for name, value in defines.items()), "-o", path],
                   input=source, text=True, check=True)


def write_gateway_bench(program: str, folder: Path) -> None:
    """Writes bench.yaml and the files that it names."""
    for name, text in {"power.dbc": POWER, "body.dbc": BODY, "bench.yaml": BENCH}.items():
        (folder / name).write_text(text)
    build_library(program, folder / "gateway.so")
