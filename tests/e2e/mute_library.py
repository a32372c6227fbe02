"""A firmware library that sends no frame."""

import json
import subprocess
from pathlib import Path

SOURCE = """
#include <liftbench/firmware/abi.h>
uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }
bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* host) {
    host->log(host->context, LINE, sizeof LINE - 1);
    return true;
}
void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {}
void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {}
void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) {}
LiftbenchTime liftbench_poll(LiftbenchTime now) { return LIFTBENCH_NEVER; }
"""


def build_mute_library(program: str, path: Path | str, line: str = "started") -> None:
    """Builds it against the headers beside `program`. It prints `line` when it starts."""
    subprocess.run(["gcc", "-shared", "-fPIC", f"-I{Path(program).parents[1]}/include", "-xc", "-",
                    f"-DLINE={json.dumps(line)}", "-o", path], input=SOURCE, text=True, check=True)
