"""FMUs that others made, and FMPy beside the bench."""

import bisect
import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from benchmark import least_of
from common import LIFTBENCH, ROOT, WORK, Skipped

sys.path.append(str(ROOT / "tests/support"))
from small_fmus import plant_samples, write_cart  # noqa: E402

LEAST_RATIO = 5
TOLERANCE = 1e-9

# Loading and unpacking the FMU are not counted for FMPy, and are for the bench.
FMPY_SPEED = """
import sys, time, fmpy
folder = fmpy.extract(sys.argv[1], sys.argv[2])
began = time.process_time()
fmpy.simulate_fmu(folder, stop_time=float(sys.argv[3]), output_interval=0.001, output=["v"],
                  start_values={"force": 100})
print(time.process_time() - began)
"""
FMPY_RESULT = """
import csv, sys, fmpy
result = fmpy.simulate_fmu(sys.argv[1], fmi_type="CoSimulation")
with open(sys.argv[2], "w") as file:
    csv.writer(file).writerows([result.dtype.names, *result.tolist()])
"""


def fmpy(program, *arguments):
    if "FMPY_PYTHON" not in os.environ:
        raise Skipped("FMPY_PYTHON names no Python that has FMPy")
    return subprocess.run([os.environ["FMPY_PYTHON"], "-c", program, *map(str, arguments)],
                          check=True, text=True, stdout=subprocess.PIPE).stdout


def bench_of(fmu, step_s, **keys):
    bench = WORK / "fmu.yaml"
    bench.write_text(json.dumps({"bitrate": "500k", "plant": {
        "fmu": str(fmu), "step": f"{round(step_s * 1e9)}ns", **keys}}))
    return bench


def fmu_speed(quick):
    """A trivial FMU at steps of 1 ms, against FMPy."""
    if quick:
        raise Skipped("it needs FMPy")
    cart, seconds = write_cart(WORK / "cart.fmu"), 1000
    bench = bench_of(cart, 0.001, parameters={"force": 100})
    [(ours, _)] = least_of(3, ["--bench", bench, "--duration", f"{seconds}s"])
    theirs = min(float(fmpy(FMPY_SPEED, cart, WORK / "cart", seconds)) for _ in range(3))
    print(f"  a million steps: {ours:.2f} CPU seconds, and {theirs:.2f} in FMPy; "
          f"{theirs / ours:.0f} times as fast (at least {LEAST_RATIO})")
    return theirs >= LEAST_RATIO * ours


def expected_rows(fmu):
    """The result that the FMU publishes in its archive, or else FMPy's."""
    with zipfile.ZipFile(fmu) as archive:
        names = [name for name in archive.namelist() if name.endswith("_out.csv")]
        if names:
            lines = archive.read(names[0]).decode().splitlines()
            return "its own result", list(csv.DictReader(lines))
    fmpy(FMPY_RESULT, fmu, WORK / "fmpy.csv")
    with open(WORK / "fmpy.csv") as file:
        return "FMPy", list(csv.DictReader(file))


def numbers_of(row, samples):
    """The signal and value of each number in a row. An array's are in one cell."""
    for name, cell in row.items():
        words = cell.lower().replace("true", "1").replace("false", "0").split()
        if name in samples:
            yield name, float(words[0])
        elif f"{name}[1]" in samples:
            yield from ((f"{name}[{place}]", float(word)) for place, word in enumerate(words, 1))


def agrees(fmu):
    source, rows = expected_rows(fmu)
    times = [float(row["time"]) - float(rows[0]["time"]) for row in rows]
    subprocess.run([LIFTBENCH, "run", "--bench", bench_of(fmu, times[1]), "--duration",
                    f"{round(times[-1] * 1e6) + 1}us", "--out", WORK / "fmu"],
                   check=True, stdout=subprocess.DEVNULL)
    samples = plant_samples(LIFTBENCH, WORK / "fmu/recording.lbr")
    errors = []
    for time, row in zip(times, rows):
        for name, wanted in numbers_of(row, samples):
            latest = bisect.bisect(samples[name], time + 1e-7, key=lambda each: each[0]) - 1
            errors.append(abs(samples[name][latest][1] - wanted) / max(1, abs(wanted)))
    worst = max(errors, default=float("inf"))
    print(f"  {fmu}: {len(errors)} values of {source}, off by at most {worst:.1e}")
    return worst <= TOLERANCE


def fmus(quick):
    """Each FMU below the folder FMUS against the result that it publishes, or else FMPy's."""
    folder = os.environ.get("FMUS")
    files = sorted(Path(folder).resolve().rglob("*.fmu")) if folder else []
    if quick or not files:
        raise Skipped("FMUS names no folder with FMUs")
    return all([agrees(fmu) for fmu in files])
