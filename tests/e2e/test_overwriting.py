"""No output takes the place of an input, a file of another kind, or a failure's recording."""

import re
import shutil
from pathlib import Path

import pytest

NOTES = "(my notes) # which took all week\n"


@pytest.fixture(autouse=True)
def inputs(liftbench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("quick.yaml").write_text("steps: [wait: 200ms]")
    Path("bad.yaml").write_text("steps: [expect: plant.floor == 2]")
    liftbench("run", "quick.yaml", "--trace", "day1.log", "--out", "shard", "--shard", "1/1")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("command, file", [
    ("run quick.yaml --trace door.c", "door.c"),
    ("run quick.yaml --wire-trace notes.log", "notes.log"),
    ("export day1.log mine.csv", "mine.csv"),
    ("export day1.log mine.asc", "mine.asc"),
    ("export day1.log mine.pcapng", "mine.pcapng"),
    ("export shard/recording.lbr lift.dbc --format log", "lift.dbc"),
    ("report shard/recording.lbr index.html", "index.html"),
    *(("run quick.yaml --out out", f"out/{name}")
      for name in ["result.json", "junit.xml", "report.html", "recording.lbr"]),
    ("run quick.yaml --out out --shard 1/1", "out/shard.json"),
    ("run quick.yaml --repeat 2 --out out", "out/reports/0001-quick.html"),
    ("merge shard --out out", "out/junit.xml"),
])
def test_a_file_of_another_kind_needs_force_and_an_earlier_output_does_not(
        liftbench, command, file):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(NOTES)
    errors = liftbench(*command.split(), expect=2).stderr
    assert errors.startswith(f"{file}: ") and "--force" in errors
    assert Path(file).read_text() == NOTES
    liftbench(*command.split(), "--force")
    assert b"all week" not in Path(file).read_bytes()
    liftbench(*command.split())


def test_the_live_view_saves_over_no_scenario_of_the_users(liftbench):
    errors = liftbench("run", "quick.yaml", "--live", "--save", "bad.yaml", expect=2).stderr
    assert "--force" in errors and Path("bad.yaml").read_text().startswith("steps")


@pytest.mark.parametrize("ending", ["log", "asc"])
def test_export_changes_no_other_file_of_its_sources_format(liftbench, ending):
    liftbench("export", "shard/recording.lbr", f"monday.{ending}")
    liftbench("export", "shard/recording.lbr", f"tuesday.{ending}", "--count", 3)
    days = [f"monday.{ending}", f"tuesday.{ending}"]
    before = contents(".")
    assert "--force" in liftbench("export", *days, expect=2).stderr
    assert contents(".") == before
    liftbench("export", *days, "--force")
    liftbench("export", *days)
    assert Path(days[1]).read_bytes() != before[Path(days[1])]


@pytest.mark.parametrize("earlier", [["bad.yaml"], ["quick.yaml", "bad.yaml"]])
def test_an_earlier_failures_recording_goes_to_the_cache(liftbench, kept, earlier):
    liftbench("run", *earlier, "--out", "old", expect=1)
    shutil.move("old", "out")
    [failure] = [path for path in Path("out").rglob("*.lbr") if "quick" not in path.name]
    recorded = failure.read_bytes()
    [moved] = re.findall(r"kept as (.*)", liftbench("run", "quick.yaml", "--out", "out").stderr)
    assert list(kept.iterdir()) == [Path(moved)] and Path(moved).read_bytes() == recorded
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "junit.xml", "recording.lbr", "report.html", "result.json"]


@pytest.mark.parametrize("earlier", [["bad.yaml"], ["quick.yaml", "bad.yaml"]])
@pytest.mark.parametrize("refused", [
    "typo.yaml", "quick.yaml --trace missing/bus.log", "quick.yaml --bench broken.yaml",
    "quick.yaml bad.yaml --bench broken.yaml"])
def test_a_run_that_cannot_begin_deletes_nothing(liftbench, earlier, refused):
    Path("broken.so").write_text("no library")
    Path("broken.yaml").write_text(
        "nodes:\n  lamps: {controllers: [LanternControl_*], library: broken.so}")
    liftbench("run", *earlier, "--out", "out", expect=1)
    before = contents("out")
    liftbench("run", *refused.split(), "--out", "out", expect=2)
    junit = {Path("out/junit.xml"): None}
    assert contents("out") | junit == before | junit
