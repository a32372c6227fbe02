"""The board image on emulated chips."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import CORPUS, LIFTBENCH, ROOT, Skipped, corpus_files, run_all
from suite import judge, results_of

sys.path.append(str(ROOT / "tests/support"))
import polling_images  # noqa: E402
from g474_benches import g474_bench  # noqa: E402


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


def emulated_g474(quick):
    """The suite on six emulated STM32G474 boards, and on three of them among three STM32F103."""
    if quick:
        raise Skipped("tests/e2e/test_g474.py has the short cases")
    passed = []
    with tempfile.TemporaryDirectory() as folder:
        for step in (1, 2):
            bench = Path(folder, "bench.yaml")
            bench.write_text(g474_bench(step))
            passed.append(judge(results_of("--bench", bench), 1))
    return all(passed)


def speed_of(*arguments, folder=None):
    """Simulated seconds to a second of the wall clock, in the best of three runs that pass."""
    speeds = []
    for _ in range(3):
        began = time.monotonic()
        done = subprocess.run([LIFTBENCH, "run", *arguments, "--json"], cwd=folder, check=True,
                              stdout=subprocess.PIPE)
        speeds.append(json.loads(done.stdout)["sim_seconds"] / (time.monotonic() - began))
    return max(speeds)


def emulator_speed(quick):
    """Firmware that waits without WFI, six reference boards, and a hunt on a polling image."""
    if quick:
        raise Skipped("these figures go by the wall clock")
    corpus_files()
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Path(folder, "bench.yaml")
        Path(folder, "case.yaml").write_text("steps: [wait: 30s]")
        bench.write_text(polling_images.BENCH + "nodes: {Ecu: {image: polling.elf}}")
        for kind in ["delay", "main loop", "RTOS"]:
            polling_images.link(polling_images.KINDS[kind], folder)
            figures.append((f"{kind}, times real time", 20,
                            speed_of("case.yaml", "--bench", bench, folder=folder)))
        figures.append(("six reference boards, times real time", 15,
                        speed_of(CORPUS / "proj10acceptance1.pass", "--bench", "emulated")))

        polling_images.link(polling_images.INDICATOR, folder)
        bench.write_text("nodes: {dial: {controllers: [CarPositionControl], image: polling.elf}}")
        hunted = subprocess.run([LIFTBENCH, "hunt", "--bench", bench, "--budget", "1min", "--json",
                                 "--no-shrink"], cwd=folder, stdout=subprocess.PIPE)
        figures.append(("runs of a hunt in a minute", 20, json.loads(hunted.stdout)["runs"]))
    for name, least, figure in figures:
        print(f"{name}: {figure:.1f} (at least {least})")
    return all(figure >= least for _, least, figure in figures)


def power_cuts(quick):
    """Updates over CAN with the power cut at 20 random points of the real image, on each chip."""
    if quick:
        raise Skipped("the unit tests have one point")
    program = Path(LIFTBENCH).with_name("test_emulator")
    return subprocess.run([program, "--gtest_filter=*PowerCut.*"],
                          env={**os.environ, "POWER_CUTS": "20"}).returncode == 0
