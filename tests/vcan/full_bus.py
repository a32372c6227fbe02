"""A fully loaded 1 Mbit/s bus through two ports, with can-utils at their far ends.

canplayer sends numbered frames into one port, at three quarters of what the bus can take. The lift
needs about a tenth, and a node that babbles at the lowest priority fills every gap. candump must
see on the other port all that canplayer sent, and all that the bench says that it delivered.

As a program, it runs for so many seconds and prints its figures.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PLAYED_A_SECOND = 11_000
BABBLE = "7FE#"


def frames_of(log):
    return [line.split()[2] for line in log.read_text().splitlines()]


def carry(folder, seconds):
    """Raises AssertionError if a frame is lost. Returns the result, and how many were played."""
    played = [f"7F0#{number % 65536:04X}" for number in range(PLAYED_A_SECOND * seconds)]
    (folder / "played.log").write_text("".join(
        f"({1 + number / PLAYED_A_SECOND:.6f}) vcan1 {frame}\n"
        for number, frame in enumerate(played)))
    (folder / "full.yaml").write_text(f"faults: [{{babble: hall, id: '{BABBLE}'}}]\n"
                                      f"steps: [wait: {seconds + 0.3}s]\n")
    with (folder / "seen.log").open("w") as seen:
        candump = subprocess.Popen(["candump", "-L", "-r", "4000000", "vcan0"], stdout=seen)
    try:
        start = subprocess.Popen(["candump", "-n", "1", "vcan0,7FE:7FF"], stdout=subprocess.DEVNULL)
        while "vcan0: no entry" in Path("/proc/net/can/rcvlist_all").read_text():
            time.sleep(0.01)
        run = subprocess.Popen(
            [os.environ["LIFTBENCH"], "run", "full.yaml", "--bitrate", "1M", "--port", "vcan0",
             "--port", "vcan1", "--trace", "trace.log", "--json"],
            cwd=folder, stdout=subprocess.PIPE)
        start.wait(60)
        subprocess.run(["canplayer", "-I", folder / "played.log"], check=True)
        result = json.loads(run.communicate()[0])
        time.sleep(0.1)
    finally:
        candump.terminate()
        candump.wait()

    seen, traced = frames_of(folder / "seen.log"), frames_of(folder / "trace.log")
    assert result["verdict"] == "pass", result
    assert result["bus"]["load"] > 0.999, result
    assert result["realtime"]["lost_frames"] == result["bus"]["overflowed"] == 0, result
    assert [frame for frame in seen if frame.startswith("7F0#")] == played
    assert len(traced) == result["bus"]["frames"] and seen[-len(traced):] == traced
    return result, len(played)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        outcome, count = carry(Path(scratch), int(sys.argv[1]))
    print(f"{outcome['bus']['frames']} frames in {outcome['sim_seconds']:.1f} s at "
          f"{outcome['bus']['load']:.2%} load, {count} of them from canplayer; candump saw all")
    print(outcome["realtime"])
