"""Runs every thread of the command under ThreadSanitizer. LIFTBENCH_TSAN is that build of it."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
from live_bench import Feed, LiveBench  # noqa: E402

PROGRAM = Path(os.environ["LIFTBENCH_TSAN"])
# A machine that is slowed by the sanitizer may be late, which makes a run in real time invalid.
PASSED_OR_LATE = ("pass", "invalid")


@pytest.fixture(autouse=True)
def no_race(tmp_path, monkeypatch):
    monkeypatch.setenv("TSAN_OPTIONS", f"log_path={tmp_path}/race")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    yield
    assert [path.read_text() for path in tmp_path.glob("race*")] == []


@pytest.mark.parametrize("function", [
    "BackgroundWorker::ask()", "Exchange::take()", "RecordingWriter::flush()",
    "Console::pacing(bool)",
    "TraceFile::finish()", "Guard::Guard()"])
def test_the_sanitizer_sees_this_function(function):
    symbols = subprocess.run(["nm", "--demangle", "--print-size", PROGRAM], check=True, text=True,
                             capture_output=True).stdout
    start, size = next([int(word, 16) for word in line.split()[:2]] for line in symbols.splitlines()
                       if line.endswith(function))
    code = subprocess.run(["objdump", "-d", f"--start-address={start}",
                           f"--stop-address={start + size}", PROGRAM], check=True, text=True,
                          capture_output=True).stdout
    assert "__tsan_" in code


@pytest.mark.parametrize("options", [[], ["--realtime"]])
def test_a_live_run_of_a_library_with_every_output(tmp_path, options):
    """The server, the library's watch, and the writers of traces, recording and console."""
    library = PROGRAM.parents[1] / "lib/liftbench/reference.so"
    (tmp_path / "bench.yaml").write_text(f"nodes: {{drive: {{library: '{library}'}}}}")
    (tmp_path / "s.yaml").write_text("steps: [press: CarCall_3_Front, wait: 2s]")
    with LiveBench(PROGRAM, "s.yaml", "--bench", "bench.yaml", "--out", "out", "--trace", "bus.log",
                   "--wire-trace", "wires.log", *options, cwd=tmp_path) as bench:
        first, second = Feed(bench), Feed(bench)
        first.act(reset="hall")
        while second.now() < 2:
            assert "saved" in first.ask(save={})
            time.sleep(0.1)
        first.finish()
        assert bench.result(expect=None)["verdict"] in PASSED_OR_LATE
    assert (tmp_path / "bus.log").stat().st_size > 50_000
