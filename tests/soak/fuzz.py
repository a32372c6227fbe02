"""libFuzzer on our parsers. The corpus and any finding stay in build/fuzz."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from common import ROOT, Skipped

FOLDER = ROOT / "build/fuzz"
PROGRAM = FOLDER / "bin/fuzz"
SECONDS = int(os.environ.get("FUZZ_SECONDS", 300))


def search(target):
    corpus = FOLDER / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    done = subprocess.run([PROGRAM, f"-max_total_time={SECONDS}", "-timeout=20", "-max_len=4096",
                           f"-artifact_prefix={FOLDER}/{target}-", corpus],
                          env={**os.environ, "FUZZ_TARGET": target, "TMPDIR": "/dev/shm"},
                          stderr=subprocess.PIPE, text=True, errors="replace")
    end = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", done.stderr)
    if done.returncode != 0 or not end:
        print(f"{target}: FAILED; try it again with FUZZ_TARGET={target} {PROGRAM} FILE\n"
              f"{done.stderr[-6000:]}", flush=True)
        return False
    print(f"{target}: {end[1]} inputs in {SECONDS} s, {end[2]} edges, no finding", flush=True)
    return True


def fuzz(quick):
    """libFuzzer with ASan and UBSan on each parser, five minutes each."""
    if quick:
        raise Skipped("the unit tests have the short case")
    subprocess.run([ROOT / "tools/install-packages", "clang"], check=True)
    subprocess.run([ROOT / "tools/build", "fuzz", "fuzz"], check=True)
    targets = os.environ.get("FUZZ_TARGET") or subprocess.run(
        [PROGRAM], capture_output=True, text=True).stdout
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(search, targets.split()))
    return bool(outcomes) and all(outcomes)
