"""What the long checks share."""

import json
import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIFTBENCH = os.environ.get("LIFTBENCH", str(ROOT / "build/bin/liftbench"))
CORPUS = ROOT.parent / "shared/corpus/passengers"
WORK = ROOT / "build/soak"


class Skipped(Exception):
    pass


def corpus_files():
    if not CORPUS.is_dir():
        raise Skipped("../shared/corpus is not there")
    return sorted(CORPUS.glob("*.pass"))


def run(arguments, prefix=()):
    """The result of one run, or None after printing why it is not a full pass."""
    command = [*prefix, LIFTBENCH, "run", *map(str, arguments)]
    done = subprocess.run([*command, "--json"], capture_output=True, text=True,
                          stdin=subprocess.DEVNULL)
    if done.returncode == 0:
        result = json.loads(done.stdout)
        people = result["passengers"]
        if result["verdict"] == "pass" and people["delivered"] == people["total"] > 0:
            return result
    print(f"exit {done.returncode}: {shlex.join(command)}\n{done.stderr}", flush=True)
    return None


def run_all(cases, prefix=()):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda case: run(case, prefix), cases))
    good = [result for result in results if result]
    print(f"{len(good)} of {len(results)} runs pass: "
          f"{sum(result['passengers']['delivered'] for result in good)} passengers, "
          f"{sum(result['sim_seconds'] for result in good):.0f} simulated seconds", flush=True)
    return results
