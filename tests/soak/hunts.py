"""The reference firmware under the hunt, and how the hunt itself scales."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from common import LIFTBENCH, WORK, Skipped

HOURS = {"course": 1000, "classic": 100, "office": 100}
LEAST_GAIN = 1.8
MINUTES = 10
MOST_GROWTH = 1.1


def command(name, *options):
    shutil.rmtree(WORK / name, ignore_errors=True)
    return [LIFTBENCH, "hunt", "--json", "--out", WORK / name, *map(str, options)]


def hunt(quick):
    """The reference firmware in the default envelope: 1,000 hours, and 100 in other buildings."""
    passed = True
    for building, hours in HOURS.items():
        done = subprocess.run(
            command(f"hunt-{building}", "--building", building, "--hours", 1 if quick else hours,
                    "--seed", os.environ.get("HUNT_SEED", 1)), capture_output=True, text=True)
        if done.returncode != 0:
            print(done.stderr)
            passed = False
            continue
        result = json.loads(done.stdout)
        print(f"  {building}: {result['runs']} runs, {result['sim_seconds'] / 3600:.0f} hours, "
              f"no failure, in {result['cpu_seconds']:.0f} CPU seconds", flush=True)
    return passed


def runs_with(jobs, seconds):
    done = subprocess.run(command("hunt-scaling", "--jobs", jobs, "--budget", f"{seconds}s"),
                          capture_output=True, check=True)
    return json.loads(done.stdout)["runs"]


def megabytes(pid):
    """The resident memory of a process and of its children, each by itself."""
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:
        return []
    return [pages * os.sysconf("SC_PAGE_SIZE") / 2**20,
            *(size for child in children for size in megabytes(child))]


def memory_by_minute():
    """The most that the hunt and its workers held together in each minute."""
    peaks = [0] * MINUTES
    began = time.monotonic()
    with subprocess.Popen(command("hunt-memory", "--jobs", 2, "--budget", f"{MINUTES}min"),
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            minute = min(int((time.monotonic() - began) / 60), MINUTES - 1)
            peaks[minute] = max(peaks[minute], sum(megabytes(process.pid)))
            time.sleep(0.2)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peaks


def hunt_scaling(quick):
    """Runs of two workers to those of one, and memory through a hunt of ten minutes."""
    if quick or len(os.sched_getaffinity(0)) < 2:
        raise Skipped("it measures time, on two cores")
    one, two = runs_with(1, 40), runs_with(2, 40)
    print(f"  runs in 40 s: {one} with one worker, {two} with two: "
          f"{two / one:.2f} x (at least {LEAST_GAIN})", flush=True)
    peaks = memory_by_minute()
    growth = max(peaks[-2:]) / max(peaks[:2])
    print(f"  MB by the minute: {' '.join(f'{peak:.1f}' for peak in peaks)}\n"
          f"  the last two to the first two: {growth:.2f} (at most {MOST_GROWTH})")
    return two >= LEAST_GAIN * one and growth <= MOST_GROWTH
