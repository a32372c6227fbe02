"""A small network for the tests of the client and the live view, with a lamp ECU to test on it."""

import subprocess
from pathlib import Path

BODY = """VERSION ""
BU_: ECM BCM
BO_ 256 EngineData: 8 ECM
 SG_ Crc : 0|8@1+ (1,0) [0|255] "" BCM
 SG_ Alive : 8|4@1+ (1,0) [0|15] "" BCM
 SG_ Rpm : 16|16@1+ (0.25,0) [0|8000] "rpm" BCM
 SG_ Gear : 32|3@1+ (1,0) [0|4] "" BCM
 SG_ age : 40|8@1- (1,0) [0|0] "years" BCM
BO_ 257 Serial: 8 ECM
 SG_ Number : 0|64@1+ (1,0) [0|0] "" BCM
BO_ 258 Climate: 8 ECM
 SG_ Page M : 0|8@1+ (1,0) [0|1] "" BCM
 SG_ Inside m0 : 32|32@1- (1,0) [0|0] "" BCM
 SG_ Outside m1 : 32|32@1- (1,0) [0|0] "" BCM
BO_ 512 Lamps: 1 BCM
 SG_ Daytime : 0|1@1+ (1,0) [0|1] "" ECM
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 10000;
BA_ "GenMsgCycleTime" BO_ 256 10;
BA_ "GenMsgCycleTime" BO_ 257 100;
BA_ "GenMsgCycleTime" BO_ 258 100;
BA_ "GenMsgCycleTime" BO_ 512 20;
VAL_ 256 Gear 0 "PARK" 1 "DRIVE" 2 "<b>a=b, or not</b>";
VAL_ 512 Daytime 0 "OFF" 1 "ON";
SIG_VALTYPE_ 258 Inside : 1;
"""

RADAR = """VERSION ""
BU_: Radar
BO_ 256 Objects: 64 Radar
 SG_ Range : 496|16@1+ (0.5,0) [0|500] "m" Vector__XXX
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 10000;
BA_ "GenMsgCycleTime" BO_ 256 50;
"""

# The lamp is on while the engine turns and its frames come. A read of F190 gets "response pending"
# and then nine bytes, and any other request a refusal.
ECU = r"""
#include <liftbench/firmware/abi.h>
static const LiftbenchHost* host;
static LiftbenchTime heard, due;
static bool turns;
static void answer(const char* bytes) {
    LiftbenchFrame frame = {0x7E8, 8};
    for (int i = 0; i < 8; ++i) frame.data[i] = bytes[i];
    host->send(host->context, &frame, false);
}
uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }
bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* given) {
    host = given;
    host->listen(host->context, 0x100);
    host->listen(host->context, 0x7E0);
    return true;
}
void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (frame->id == 0x100) {
        if (!turns && frame->data[3] > 0) host->log(host->context, "engine started", 14);
        turns = frame->data[3] > 0;
        heard = now;
    } else if (frame->id == 0x7E0 && frame->data[0] == 0x30) {
        answer("\x21P42.....");
    } else if (frame->id == 0x7E0 && frame->data[1] == 0x22) {
        answer("\x03\x7F\x22\x78....");
        answer("\x10\x09\x62\xF1\x90LAM");
    } else if (frame->id == 0x7E0) {
        answer("\x03\x7F\x10\x11....");
    }
}
void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {}
void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) {}
LiftbenchTime liftbench_poll(LiftbenchTime now) {
    if (now < due) return due;
    LiftbenchFrame lamps = {0x200, 1, 0, 0, {turns && now - heard < 50 * LIFTBENCH_MS}};
    host->send(host->context, &lamps, true);
    return due += 20 * LIFTBENCH_MS;
}
"""

BENCH = """
buses:
  body: {dbc: body.dbc, bitrate: 500k}
  front: {dbc: radar.dbc, bitrate: 500k, data_bitrate: 2M}
nodes:
  BCM: {library: lamps.so, diagnostics: {request: 0x7E0, response: 0x7E8}}
messages:
  EngineData: {counter: Alive, checksum: {signal: Crc, kind: sum}}
"""


def write_lamp_network(program: str, folder: Path) -> None:
    """body.dbc, radar.dbc, and bench.yaml, which has a bus for each and the ECU as its BCM."""
    for name, text in {"body.dbc": BODY, "radar.dbc": RADAR, "bench.yaml": BENCH}.items():
        (folder / name).write_text(text)
    subprocess.run(["gcc", "-shared", "-fPIC", f"-I{Path(program).parents[1]}/include", "-xc", "-",
                    "-o", folder / "lamps.so"], input=ECU, text=True, check=True)
