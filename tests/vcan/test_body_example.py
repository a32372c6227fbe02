"""examples/body-controller as a process. Run as `test_vcan.py` is."""

import json
import os
import shutil
import subprocess
from pathlib import Path

LIFTBENCH = Path(os.environ["LIFTBENCH"]).absolute()
BUILD = LIFTBENCH.parents[1]


def test_every_scenario_passes_on_vcan(tmp_path):
    folder = shutil.copytree(BUILD / "share/liftbench/examples/body-controller", tmp_path / "body")
    (folder / "build").mkdir()
    shutil.copy(BUILD / "examples/bcm-node", folder / "build")
    done = subprocess.run([LIFTBENCH, "run", "scenarios", "--bench", "benches/vcan.yaml", "--json"],
                          cwd=folder, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [result["verdict"] for result in results] == ["pass"] * 17, done.stdout
    assert all("realtime" in result for result in results)
