"""Speed and memory of a whole run in virtual time. It reports; it does not judge."""

import json
import re
import statistics
import subprocess

from common import CORPUS, LIFTBENCH, WORK, corpus_files

REPEATS = 10
QUIET_S = 4000  # long enough for the lift to empty before the traffic comes again


def run_under(tool, arguments):
    done = subprocess.run([*tool, LIFTBENCH, "run", *map(str, arguments), "--json"],
                          capture_output=True, text=True)
    return json.loads(done.stdout), done.stderr


def timed(*arguments):
    """Simulated seconds, CPU seconds and peak resident megabytes."""
    result, errors = run_under(["/usr/bin/time", "--format", "%U %S %M"], arguments)
    user, system, kilobytes = map(float, errors.splitlines()[-1].split())
    return result["sim_seconds"], user + system, kilobytes * 1024 / 1e6


def repeated(path):
    lines = re.findall(r"^([0-9.]+)s(\s.*)$", path.read_text(), re.MULTILINE)
    longer = WORK / "repeated.pass"
    longer.write_text("".join(f"{float(time) + QUIET_S * turn:.1f}s{rest}\n"
                              for turn in range(REPEATS) for time, rest in lines))
    return longer


def benchmark(quick):
    """Simulated seconds per CPU second, instructions, and peak memory, on normal_final.pass."""
    corpus_files()
    path = CORPUS / "normal_final.pass"
    runs = [timed(path) for _ in range(1 if quick else 5)]
    simulated, cpu, memory = (statistics.median(column) for column in zip(*runs))
    print(f"{path.name}: {simulated:.0f} simulated seconds in {cpu:.2f} CPU seconds")
    print(f"  simulated seconds per CPU second   {simulated / cpu:.0f}")
    print(f"  peak memory                        {memory:.1f} MB")
    if not quick:
        longer, _, more = timed(repeated(path))
        print(f"  at {longer / simulated:.0f} times the simulated time     {more:.1f} MB")

    result, errors = run_under(
        ["valgrind", "--tool=callgrind", f"--callgrind-out-file={WORK}/callgrind.out"],
        [path, *(["--duration", "150s"] if quick else [])])
    instructions = int(re.search(r"Collected : (\d+)", errors)[1])
    print(f"  instructions per simulated second  {instructions / result['sim_seconds']:.0f}"
          f" ({instructions / result['bus']['frames']:.0f} a frame,"
          f" over {result['sim_seconds']:.0f} s)")
    return True
