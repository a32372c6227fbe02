"""The board image on emulated chips."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

from common import CORPUS, LIFTBENCH, Skipped, corpus_files, run_all
from suite import judge, results_of


def peak_megabytes(pid):
    """Of a process and its children, or 0 once it has gone."""
    try:
        own = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return (int(own[1]) * 1024 / 1e6 if own else 0) + sum(map(peak_megabytes, children))


def emulated(quick):
    """Six emulated boards: speed and memory on proj10acceptance1.pass, drops, and the suite."""
    if quick:
        raise Skipped("tests/e2e/test_emulated.py has the short cases")
    corpus_files()
    arguments = [CORPUS / "proj10acceptance1.pass", "--bench", "emulated"]
    began, memory = time.monotonic(), 0
    with subprocess.Popen([LIFTBENCH, "run", *arguments, "--json"], stdout=subprocess.PIPE) as run:
        while run.poll() is None:
            memory = max(memory, peak_megabytes(run.pid))
            time.sleep(0.1)
        speed = json.load(run.stdout)["sim_seconds"] / (time.monotonic() - began)
    print(f"{speed:.1f} times real time, in {memory:.0f} MB")
    return all([run.returncode == 0, speed >= 3, memory <= 300,
                *run_all([[*arguments, "--drop", 50]]),
                judge(results_of("--bench", "emulated"), 1)])


def power_cuts(quick):
    """Updates over CAN with the power cut at 20 random points of the real image."""
    if quick:
        raise Skipped("the unit tests have one point")
    program = Path(LIFTBENCH).with_name("test_emulator")
    return subprocess.run([program, "--gtest_filter=PowerCut.*"],
                          env={**os.environ, "POWER_CUTS": "20"}).returncode == 0
