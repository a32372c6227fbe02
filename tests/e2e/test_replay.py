"""`liftbench replay`. tests/guest has it on a recording from vcan."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["LIFTBENCH"]).resolve().parents[1]
REFERENCE = BUILD / "lib/liftbench/reference.so"
IMAGE = BUILD / "share/liftbench/images/reference.elf"
SHORT_DWELL = BUILD / "tests/short-dwell.so"
NODES = ["drive", "dispatcher", "door-front", "door-back", "car", "hall"]


@pytest.fixture(scope="module")
def recordings(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("my recordings")
    (folder / "ride.yaml").write_text(
        "steps: [press: [CarCall_1_Front, CarCall_2_Back], wait: 12s]")
    for bench in ("virtual", "emulated"):
        subprocess.run([program, "run", "ride.yaml", "--bench", bench, "--drop", "20", "--out",
                        bench], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return {path.parent.name: path for path in folder.glob("*/recording.lbr")}


@pytest.mark.parametrize("firmware", [("--library", REFERENCE), ("--image", IMAGE)])
@pytest.mark.parametrize("bench", ["virtual", "emulated"])
def test_the_same_firmware_is_the_same_however_it_ran(liftbench, recordings, bench, firmware):
    for node in NODES:
        result = liftbench("replay", recordings[bench], "--node", node, *firmware, "--json").result
        assert (result["verdict"], result["difference"], result["notes"]) == ("same", None, [])
        assert result["frames"] > 100 and result["played_s"] > 10
        assert (result["tolerance_s"] == 0) == (bench == "virtual" and firmware[1] == REFERENCE)


@pytest.mark.parametrize("bench", ["virtual", "emulated"])
def test_a_shorter_dwell_is_found_where_the_door_first_closes(liftbench, recordings, bench):
    shown = map(json.loads, liftbench("show", recordings[bench], "--json").stdout.splitlines())
    motor = [(entry["time_s"], entry["value"]) for entry in shown
             if entry.get("message") == "Wire_DoorMotor_Front_Left"]
    opens = next(time for time, value in motor if "OPEN" in value)
    closes = next(time for time, value in motor if "CLOSE" in value and time > opens)

    replay = ["replay", recordings[bench], "--node", "door-front", "--library", SHORT_DWELL]
    found = liftbench(*replay, "--json", expect=1).result["difference"]
    assert found["kind"] == "early" and "DoorMotor_Front_" in found["message"]
    assert found["time_s"] == pytest.approx(closes - 0.5, abs=0.03)
    assert found["by_s"] == pytest.approx(0.5, abs=0.03)
    assert "CLOSE" in found["replayed"]["value"]
    assert f"if now >= {found['node_clock_ns']}" in liftbench(*replay, expect=1).stdout


def test_by_default_it_plays_the_recorded_library_as_it_is_now(liftbench, tmp_path):
    shutil.copy(REFERENCE, tmp_path / "my door.so")
    (tmp_path / "bench.yaml").write_text("nodes: {door-front: {library: my door.so}}")
    liftbench("run", "door-front-cycle", "--bench", "bench.yaml", "--out", "out")
    replay = ["replay", "out/recording.lbr", "--node", "DoorControl_Front_Left"]
    assert liftbench(*replay).stdout.startswith("SAME")

    shutil.copy(SHORT_DWELL, tmp_path / "my door.so")
    assert liftbench(*replay, expect=1).stdout.startswith("DIFFERS")
    liftbench(*replay, "--bench", "bench.yaml", expect=1)
    liftbench(*replay, "--bench", "virtual")

    (tmp_path / "my door.so").unlink()
    assert "--library FILE" in liftbench(*replay, expect=2).stderr


@pytest.mark.parametrize("node", ["hall", "door-front", "dispatcher"])
def test_a_recording_of_release_0_1_is_played(liftbench, node):
    old = Path(__file__).with_name("release-0.1.lbr")
    assert liftbench("replay", old, "--node", node, "--json").result["frames"] > 0


def test_a_recording_that_names_no_firmware_is_played_with_a_bench(liftbench):
    replay = ["replay", Path(__file__).with_name("version-1.lbr"), "--node", "hall"]
    assert "--library FILE" in liftbench(*replay, expect=2).stderr
    assert liftbench(*replay, "--bench", "virtual", "--json").result["frames"] > 0


@pytest.mark.parametrize("arguments, cause", [
    (["--node", "dor-front"], "door-front"),
    (["--node", "DoorControl_*"], "several nodes"),
    (["--node", "car", "--tolerance", "5"], "unit"),
    (["--node", "car", "--tolerance", "1min"], "out of range"),
    (["--node", "car", "--library", "gone.so"], "gone.so"),
    (["--node", "car", "--image", REFERENCE], "reference.so"),
    (["--node", "car", "--bench", "vcan"], "a process"),
])
def test_bad_options_are_refused_with_their_cause(liftbench, recordings, arguments, cause):
    assert cause in liftbench("replay", recordings["virtual"], *arguments, expect=2).stderr
