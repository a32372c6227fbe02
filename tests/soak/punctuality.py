"""How late the pacer is, what it costs, and what its ports carry."""

import json
import resource
import statistics
import subprocess
import sys
from pathlib import Path

from common import LIFTBENCH, ROOT, WORK, Skipped

sys.path.append(str(ROOT / "tests/e2e"))
from pacer_calls import PACING, total, watch_pacer  # noqa: E402

TURNS = 7
SECONDS = 10


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def arguments(seconds):
    scenario = WORK / "punctuality.yaml"
    scenario.write_text("monitors: {all-delivered: warn}\nsteps: [press: HallCall_8_Front_Down]\n"
                        "passengers: {traffic: lunch, rate: 30/min, count: 30}\n")
    bench = WORK / "patient.yaml"
    bench.write_text("lateness_budget: 60s\n")
    return [scenario, "--bench", bench, "--realtime", "--duration", f"{seconds}s", "--json"]


def lift(seconds):
    """Its lateness, the share of a core that all its threads took, and whether it had priority."""
    before = children_cpu()
    result = json.loads(subprocess.run([LIFTBENCH, "run", *arguments(seconds)], check=True,
                                       capture_output=True).stdout)
    got = result["realtime"]
    return ([got["median_lateness_s"], got["p99_lateness_s"], got["worst_lateness_s"]],
            (children_cpu() - before) / result["sim_seconds"], got["priority"])


def bare_loop(seconds, priority):
    before = children_cpu()
    said = subprocess.run([Path(LIFTBENCH).with_name("bare_timer"), str(seconds),
                           "fifo" if priority else "other"], check=True, capture_output=True).stdout
    times = sorted(int(word) / 1e9 for word in said.split())
    return ([times[(len(times) * percent - 1) // 100] for percent in (50, 99, 100)],
            (children_cpu() - before) / seconds, priority)


def summarise(name, turns):
    """Prints the median turn's figures, and returns its 99th percentile and share of a core."""
    median, p99, worst = map(statistics.median, zip(*(turn[0] for turn in turns)))
    share = statistics.median(turn[1] for turn in turns)
    print(f"{name:12}{median * 1e6:8.1f}{p99 * 1e6:8.1f}{worst * 1e6:9.1f}{share:9.1%}")
    return p99, share


def punctuality(quick):
    """The pacer's lateness beside a bare timerfd loop's, its CPU time, and what else it does."""
    if quick:
        raise Skipped("it measures time")
    ours, bare = [], []
    for _ in range(TURNS):
        ours.append(lift(SECONDS))
        bare.append(bare_loop(SECONDS, priority=ours[-1][2]))
    print(f"late by (us){'median':>8}{'99th':>8}{'worst':>9}{'a core':>9}   "
          f"both with {'SCHED_FIFO' if ours[0][2] else 'ordinary priority'}")
    p99, share = summarise("the lift", ours)
    ratio = p99 / summarise("bare timerfd", bare)[0]
    print(f"ratio of the 99th percentiles: {ratio:.2f}")

    tenths = watch_pacer(LIFTBENCH, arguments(60), WORK / "calls", capture_output=True)
    calls = total(tenths[10:-1])
    print(f"after the first second of a minute, the pacer slept {calls['timerfd_settime']} times; "
          f"it had allocated before {calls['allocated']} of them")
    others = set(calls) - PACING - {"allocated"}
    print(f"its other system calls: {', '.join(sorted(others)) or 'none'}")
    return ratio <= 2 and share < 0.1 and not others


def full_bus(quick):
    """In the guest, 30 s of a fully loaded 1 Mbit/s bus, from canplayer and to candump."""
    if quick:
        raise Skipped("tests/vcan has the short case")
    return subprocess.run([LIFTBENCH, "vm", "--", "env", f"LIFTBENCH={LIFTBENCH}", sys.executable,
                           ROOT / "tests/vcan/full_bus.py", "30"],
                          stdin=subprocess.DEVNULL).returncode == 0
