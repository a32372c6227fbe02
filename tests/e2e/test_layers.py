"""Folders include only downwards, and in the bench only bench/lift knows of lifts."""

import graphlib
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LIFT_HEADERS = re.compile(
    r"can_db/core/(catalogue|layout|messages|values)\.|can_db/lift/|bench/lift/"
    r"|plant/(lift|people)/|firmware/controllers/|(building|lift_keys)\.pb\.h")


def includes_in(root):
    """Each source below the root, with the headers that it includes from elsewhere."""
    return {str(path.relative_to(root)): re.findall(r"^#include <(?:liftbench/)?(.*)>",
                                                    path.read_text(), re.MULTILINE)
            for top in ["bench", "can_db", "firmware", "plant"]
            for path in (root / top).rglob("*.[ch]pp")}


def cycle_in(includes):
    def folder(path):
        return "/".join(path.split("/")[:2])

    uses = {}
    for source, headers in includes.items():
        uses.setdefault(folder(source), set()).update({*map(folder, headers)} - {folder(source)})
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def lift_headers_in(includes):
    return [(source, header) for source, headers in includes.items() for header in headers
            if source.startswith("bench/") and not source.startswith("bench/lift/")
            and LIFT_HEADERS.match(header)]


def test_no_folders_form_a_cycle():
    includes = includes_in(ROOT)
    assert cycle_in(includes) is None
    includes["bench/bus/bus.cpp"].append("bench/hunt/hunt.hpp")
    assert {"bench/bus"} < set(cycle_in(includes))


def test_only_bench_lift_includes_a_header_of_the_lift():
    includes = includes_in(ROOT)
    assert lift_headers_in(includes) == []
    includes["bench/rig/rig.hpp"].append("plant/lift/lift.hpp")
    assert lift_headers_in(includes) == [("bench/rig/rig.hpp", "plant/lift/lift.hpp")]


def symbols_of(program):
    return subprocess.run(["nm", "--demangle", program], check=True, capture_output=True,
                          text=True).stdout


def test_the_tank_links_no_lift_and_the_emulator_no_bench(program):
    of_the_lift = ["liftbench::plant::Lift::", "liftbench::find_type(",
                   "liftbench::firmware::Runtime::"]
    of_the_bench = ["liftbench::bench::Rig::", "liftbench::plant::Lift::",
                    "liftbench::schema::Scenario::"]
    command = symbols_of(program)
    assert all(name in command for name in of_the_lift + of_the_bench)
    for other, names in [("test_tank", of_the_lift), ("liftbench-emulator", of_the_bench)]:
        symbols = symbols_of(Path(program).with_name(other))
        assert [name for name in names if name in symbols] == []


def compiles(unit, source):
    """Whether the unit is that source, or the one that includes the sources of its folder."""
    return unit.endswith(source) or ("/Unity/" in unit and f'/{source}"' in Path(unit).read_text())


@pytest.mark.parametrize("source, header, allowed", [
    ("firmware/runtime/timers.cpp", "can_db/core/frame.hpp", True),
    ("firmware/runtime/timers.cpp", "can_db/support/error.hpp", False),
    ("firmware/runtime/timers.cpp", "plant/lift/building.hpp", False),
    ("plant/lift/car.cpp", "firmware/runtime/firmware.hpp", False),
    ("plant/lift/car.cpp", "bench/bus/bus.hpp", False),
    ("plant/sim/simulator.cpp", "plant/lift/building.hpp", False),
    ("can_db/core/frame_bits.cpp", "plant/sim/time.hpp", False),
    ("bench/bus/bus.cpp", "can_db/host/message_set.hpp", True),
    ("bench/bus/bus.cpp", "bench/rig/rig.hpp", False),
    ("bench/hunt/hunt.cpp", "can_db/core/catalogue.hpp", False),
    ("bench/live/feed.cpp", "plant/lift/lift.hpp", False),
    ("bench/lift/lift_plant.cpp", "plant/lift/lift.hpp", True),
])
def test_an_include_compiles_only_downwards(program, source, header, allowed):
    database = json.loads((Path(program).parents[1] / "compile_commands.json").read_text())
    words = shlex.split(next(e["command"] for e in database if compiles(e["file"], source)))
    done = subprocess.run([*words[:words.index("-o")], "-E", "-xc++", "-"], capture_output=True,
                          input=f"#include <liftbench/{header}>", text=True)
    assert (done.returncode == 0) == allowed
    assert ("No such file" in done.stderr) != allowed
