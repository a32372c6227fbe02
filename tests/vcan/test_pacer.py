"""The pacer on real CAN sockets. Run as `test_vcan.py` is."""

import os
import runpy
from pathlib import Path

from full_bus import carry

CALLS = runpy.run_path(str(Path(__file__).parents[1] / "e2e/pacer_calls.py"))


def test_ports_carry_a_fully_loaded_bus_of_a_megabit(tmp_path):
    result, _ = carry(tmp_path, 1)
    assert result["realtime"]["priority"] and result["realtime"]["locked_memory"]


def test_with_a_process_node_the_pacer_uses_only_sockets_and_its_pipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("drive.yaml").write_text("lateness_budget: 60s\nnodes: {drive: {placement: process}}\n")
    Path("wait.yaml").write_text("steps: [wait: 1500ms]\n")
    tenths = CALLS["watch_pacer"](os.environ["LIFTBENCH"], ["wait.yaml", "--bench", "drive.yaml"],
                                  "calls")
    steady = CALLS["total"](tenths[-6:-1])
    assert set(steady) - CALLS["PACING"] == {
        "recvmmsg", "sendmmsg", "sendto", "read pipe", "waitid"}
