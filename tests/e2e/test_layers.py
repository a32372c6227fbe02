"""The build lets a layer include only the layers below it."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest


def compiles(unit, source):
    """Whether the unit is that source, or the one that includes the sources of its folder."""
    return unit.endswith(source) or ("/Unity/" in unit and f'/{source}"' in Path(unit).read_text())


@pytest.mark.parametrize("source, header, allowed", [
    ("firmware/runtime/timers.cpp", "can_db/core/frame.hpp", True),
    ("firmware/runtime/timers.cpp", "can_db/host/error.hpp", False),
    ("firmware/runtime/timers.cpp", "plant/lift/building.hpp", False),
    ("plant/lift/car.cpp", "firmware/runtime/firmware.hpp", False),
    ("plant/lift/car.cpp", "bench/bus/bus.hpp", False),
    ("plant/sim/simulator.cpp", "plant/lift/building.hpp", False),
    ("can_db/core/frame_bits.cpp", "plant/sim/time.hpp", False),
    ("bench/bus/bus.cpp", "firmware/runtime/firmware.hpp", True),
])
def test_an_include_compiles_only_downwards(program, source, header, allowed):
    database = json.loads((Path(program).parents[1] / "compile_commands.json").read_text())
    words = shlex.split(next(e["command"] for e in database if compiles(e["file"], source)))
    done = subprocess.run([*words[:words.index("-o")], "-E", "-xc++", "-"], capture_output=True,
                          input=f"#include <liftbench/{header}>", text=True)
    assert (done.returncode == 0) == allowed
    assert ("No such file" in done.stderr) != allowed
