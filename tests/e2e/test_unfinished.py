"""A command that is killed or refused leaves nothing in --out that looks like a pass."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from junitparser import JUnitXml


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("quick.yaml").write_text("steps: [wait: 1ms]")
    Path("slow.pass").write_text("700h 1 FRONT 3 FRONT")
    Path("bad.yaml").write_text("steps: [expect: plant.floor == 2]")
    Path("broken.so").write_text("no library")
    Path("broken.yaml").write_text(
        "nodes:\n  lamps: {controllers: [LanternControl_*], library: broken.so}")


def cases():
    """Each one's name, and the type of its error or failure."""
    report = JUnitXml.fromfile("out/junit.xml")
    found = [(case.name, case.result[0].type if case.result else None)
             for suite in report for case in suite]
    assert report.tests == len(found)
    assert report.errors + report.failures == sum(kind is not None for _, kind in found)
    return found


def index():
    elements = re.findall(r'class="run">(.*?)</script>', Path("out/report.html").read_text())
    return [json.loads(element)["result"]["verdict"] for element in elements]


def kill_after_first_line(program, *arguments):
    with subprocess.Popen([program, *arguments, "--out", "out"], stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        job.kill()


def test_a_killed_suite_shows_each_run_that_has_not_finished(liftbench, program):
    kill_after_first_line(program, "run", "quick.yaml", "slow.pass", "--repeat", "2", "-j1",
                          "--shard", "1/1")
    assert cases() == [("quick.yaml", None), ("slow.pass", "unfinished"),
                       ("quick.yaml (round 2)", "unfinished"),
                       ("slow.pass (round 2)", "unfinished")]
    assert index() == ["pass", "invalid", "invalid", "invalid"]
    assert "only 1 of its 4 runs" in liftbench("merge", "out", expect=3).stderr


@pytest.mark.parametrize("option, last", [
    ("--repeat=1000000", "1999899 more runs"), ("--until-fail", "later rounds")])
def test_very_many_runs_share_an_error(liftbench, program, option, last):
    kill_after_first_line(program, "run", "quick.yaml", "slow.pass", option, "-j1", "--shard=1/1")
    assert cases()[-1] == (last, "unfinished")
    liftbench("merge", "out", expect=3)


def test_a_server_that_is_killed_before_its_run_is_not_green(liftbench, program):
    liftbench("run", "quick.yaml", "--out", "out")
    kill_after_first_line(program, "serve", "--listen", "bench.sock")
    assert cases() == [("liftbench", "unfinished")] and index() == ["invalid"]


def test_runs_that_until_fail_no_longer_wants_are_no_errors(liftbench):
    liftbench("run", "bad.yaml", "quick.yaml", "--until-fail", "--out", "out", expect=1)
    assert cases() == [("bad.yaml", "step")] and index() == ["fail"]


@pytest.mark.parametrize("refused", [
    "run typo.yaml", "run quick.yaml --typo", "run quick.yaml --jobs 0", "run --only Nothing",
    "run quick.yaml --bench broken.yaml", "run quick.yaml quick.yaml --bench broken.yaml",
    "run quick.yaml --trace missing/bus.log", "serve --listen 0.0.0.0:0", "merge typo"])
def test_a_pass_does_not_outlive_a_refusal_but_its_recording_does(liftbench, refused):
    liftbench("run", "quick.yaml", "--out", "out")
    recording = Path("out/recording.lbr").read_bytes()
    liftbench(*refused.split(), "--out", "out", expect=2)
    assert all(kind for _, kind in cases()) and set(index()) == {"invalid"}
    assert '"pass"' not in Path("out/result.json").read_text()
    assert Path("out/recording.lbr").read_bytes() == recording


def test_a_refused_hunt_is_not_green_and_can_still_be_resumed(liftbench):
    liftbench("hunt", "--runs", 1, "--out", "out")
    liftbench("hunt", "--runs", 1, "--out", "out", expect=2)
    assert cases() == [("liftbench", "unfinished")]
    liftbench("hunt", "--runs", 1, "--out", "out", "--resume")
    assert cases() == [("search", None)]


@pytest.mark.parametrize("refused", ["run typo.yaml --list", "hunt --runs 1", "merge out"])
def test_a_command_that_would_not_have_replaced_a_pass_leaves_it(liftbench, refused):
    liftbench("run", "quick.yaml", "--out", "out")
    liftbench(*refused.split(), "--out", "out", expect=2)
    assert cases() == [("quick.yaml", None)]
