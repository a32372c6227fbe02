"""A closed loop and a mapped lift in real time. Run as `test_vcan.py` is."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from packed_lift import packed_bench
from small_fmus import plant_samples, write_cart

LIFTBENCH = Path(os.environ["LIFTBENCH"]).absolute()
BUILD = LIFTBENCH.parents[1]


def passes(*arguments, cwd):
    done = subprocess.run([LIFTBENCH, "run", *arguments, "--json"], cwd=cwd, text=True,
                          capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert all(each["verdict"] == "pass" and "realtime" in each for each in results), done.stdout
    return len(results)


def test_the_loop_around_an_fmu_follows_its_closed_form(tmp_path):
    folder = shutil.copytree(BUILD / "share/liftbench/examples/cruise-control", tmp_path / "cruise")
    (folder / "build").mkdir()
    shutil.copy(BUILD / "examples/cruise-node", folder / "build")
    write_cart(folder / "build/cart.fmu")
    passes("scenarios/step.yaml", "--bench", "benches/vcan.yaml", "--out", "out", cwd=folder)
    samples = plant_samples(LIFTBENCH, folder / "out/recording.lbr")
    since = next(time for time, force in samples["force"] if force > 0)
    assert len(samples["v"]) > 4000
    for time, speed in samples["v"][1:]:
        assert speed == pytest.approx(5 * (1 - math.exp(since - time)), abs=0.15)


def test_six_processes_meet_a_packed_layout(tmp_path):
    nodes = (BUILD / "share/liftbench/benches/vcan.yaml").read_text()
    bench = packed_bench(LIFTBENCH, tmp_path, nodes)
    (tmp_path / "ride.pass").write_text("0s 0 FRONT 2 BACK\n")
    passes("ride.pass", "--bench", bench, "--trace", "t.log", cwd=tmp_path)
    assert {len(line.split()[2].split("#")[0]) for line in open(tmp_path / "t.log")} == {3}
    assert passes("door-left-reversal", "button-direction", "--bench", bench, cwd=tmp_path) == 2


def test_the_packed_door_has_its_own_frames_on_vcan(tmp_path):
    folder = shutil.copytree(BUILD / "share/liftbench/examples/packed-door", tmp_path / "door")
    bench = folder / "benches/virtual.yaml"
    bench.write_text(bench.read_text().replace("library: ../build/door.so",
                                               f"command: ['{BUILD}/examples/packed-door-node']"))
    assert passes("door-left-reversal", "--bench", bench, cwd=tmp_path) == 1
