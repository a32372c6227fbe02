"""The simulation library's benchmarks. Times are reported, and only memory is judged."""

import json
import subprocess
from pathlib import Path

from common import LIFTBENCH

PROGRAM = Path(LIFTBENCH).with_name("benchmarks")
NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}


def measure(*options):
    done = subprocess.run([PROGRAM, "--benchmark_format=json", *options], check=True,
                          stdout=subprocess.PIPE, text=True)
    return json.loads(done.stdout)["benchmarks"]


def library(quick):
    """The event queue beside std::priority_queue, and the speed and memory of channels."""
    options = (["--benchmark_min_time=0.01"] if quick
               else ["--benchmark_min_time=0.2", "--benchmark_repetitions=5"])
    rows = measure("--benchmark_filter=-^bus/", *options)
    errors = [row for row in rows if row.get("error_occurred")]
    for row in errors:
        print(f"{row['name']}: {row['error_message']}")
    # A median follows its repetitions, and so replaces them.
    times = {row["run_name"]: row["cpu_time"] * NANOSECONDS[row["time_unit"]]
             for row in rows if row.get("aggregate_name", "median") == "median"}
    for name, time in times.items():
        line = f"{name:44}{time:14.1f} ns"
        if name.startswith("event_queue/"):
            line += f"{time / times[name.replace('event', 'priority')]:7.2f} x std::priority_queue"
        print(line)
    heap = next(row for row in rows if "heap_after_all" in row)
    early, late = heap["heap_after_a_tenth"], heap["heap_after_all"]
    print(f"a channel's heap: {early:.0f} bytes after a million writes, {late:.0f} after ten")
    return not errors and late <= 1.1 * early
