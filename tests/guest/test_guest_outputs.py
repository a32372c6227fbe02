"""What liftbench writes in the guest reaches the host, or is refused. Boots one guest."""

import json
import os
import subprocess
from pathlib import Path

SCRIPT = """
for output in "--out $1/out" "--trace $1/bus.log" "--out /dev/shm/out" "--out /usr/out"; do
    liftbench run bad.yaml $output >>printed 2>>refusals
    echo $? >>codes
done
liftbench run bad.yaml --out "$(mktemp -d)/out" --trace bus.log
echo $? >>codes
liftbench run bad.yaml --json >result.json
"""


def test_an_output_is_never_lost_with_the_guest(tmp_path: Path) -> None:
    work = tmp_path / "work"
    work.mkdir()
    (work / "bad.yaml").write_text("steps: [wait: 100ms, expect: plant.floor == 2]")
    subprocess.run([os.path.abspath(os.environ["LIFTBENCH"]), "vm", "--", "sh", "-c", SCRIPT, "sh",
                    tmp_path], cwd=work, stdin=subprocess.DEVNULL, timeout=900, check=False)
    assert (work / "codes").read_text().split() == ["2", "2", "2", "2", "1"]
    assert (work / "printed").read_text() == ""
    assert (work / "refusals").read_text().count("lost when the guest ends") == 3
    assert "#" in (work / "bus.log").read_text()
    recording = Path(json.loads((work / "result.json").read_text())["recording"])
    assert recording.stat().st_size > 0
    recording.unlink()
