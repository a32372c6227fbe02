"""Suites and recordings with process nodes on real vcan."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from junitparser import JUnitXml

from processes import alive

LIFTBENCH = os.environ["LIFTBENCH"]
NODE = Path(LIFTBENCH).with_name("liftbench-node")

# The node prints, and starts a child of its own, which no parent-death signal reaches.
BENCH = f"""
nodes:
  drive:
    placement: process
    command: [sh, -c, 'echo "<hello> & $$"; sleep 999 & echo $$ $! >pids; exec {NODE}']
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("exit.pass").write_text("0s 0 FRONT 1 FRONT\n")
    Path("long.pass").write_text("1h 1 FRONT 8 FRONT\n")
    Path("bench.yaml").write_text(BENCH)


def start(*arguments):
    return subprocess.Popen([LIFTBENCH, "run", *arguments, "--bench", "bench.yaml", "--out", "out",
                             "--json"], text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def show(path):
    return [json.loads(line) for line in
            subprocess.check_output([LIFTBENCH, "show", path, "--json"], text=True).splitlines()]


def test_each_run_has_fresh_nodes_and_keeps_their_output():
    run = start("exit.pass", "--repeat", "2")
    output, errors = run.communicate()
    assert run.returncode == 0, errors
    [suite] = JUnitXml.fromfile("out/junit.xml")
    greetings = set()
    for line, case in zip(output.splitlines(), suite, strict=True):
        result = json.loads(line)
        entries = show(result["recording"])
        [greeting] = [entry["line"] for entry in entries if entry["type"] == "output"]
        assert f"drive: {greeting}" in case.system_out and errors.count(greeting) == 1
        assert sum(entry["type"] == "frame" for entry in entries) == result["bus"]["frames"]
        greetings.add(greeting)
    assert len(greetings) == 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_nodes_and_their_children_end_with_the_suite(number):
    run = start("long.pass", "--repeat", "2")
    assert "<hello>" in run.stderr.readline()
    time.sleep(1)
    pids = Path("pids").read_text().split()
    assert all(map(alive, pids))
    run.send_signal(number)
    run.communicate()
    time.sleep(0.1)
    assert not any(map(alive, pids))
    assert show("out/recordings/0001-long.lbr")[-1]["result"]["reason"] == "the run was interrupted"


def test_shipped_scenarios_pass_on_six_processes():
    names = ["door-reset", "drive-cable-slip", "lantern-direction", "monitor-moving-overloaded"]
    done = subprocess.run([LIFTBENCH, "run", *names, "--bench", "vcan", "--no-skips"], text=True,
                          capture_output=True)
    assert done.returncode == 0 and "4 pass" in done.stdout, done.stdout + done.stderr
