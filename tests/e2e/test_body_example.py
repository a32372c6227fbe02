"""examples/body-controller: it passes, and each bug planted in it fails with the reason."""

import json
import re
import shutil

import pytest

from dbc_projects import checked, compile_library
from projects import built_example

RUNS = 17


@pytest.fixture(scope="module")
def example(program, tmp_path_factory):
    return built_example(program, "body-controller", tmp_path_factory)


@pytest.mark.parametrize("bench", ["virtual", "emulated"])
def test_every_scenario_passes(program, example, bench):
    said = checked(program, "run", "scenarios", "--bench", f"benches/{bench}.yaml", "--json",
                   cwd=example)
    results = [json.loads(line) for line in said.splitlines()]
    assert [result["verdict"] for result in results] == ["pass"] * RUNS
    assert {name for result in results for name in result["requirements"]} == set(
        re.findall(r"BCM-\d+", (example / "README.md").read_text()))


# A name, the right code and the wrong, the scenario, and what its failure must say.
BUGS = [
    ("checksum ignored", "if (fresh.crc != profile_1", "if (false && fresh.crc != profile_1",
     "corrupt-engine-data", r"part=checksum.*bus.BcmStatus.EngineLost"),
    ("counter ignored", "step > 0 && ", "",
     "corrupt-engine-data", r"part=counter.*bus.BcmStatus.EngineLost"),
    ("no time-out", "now - engine_heard_at > ENGINE_TIMEOUT", "false",
     "engine-timeout", r"the daytime lamps go out when the engine falls silent"),
    ("counter stuck", "out.lamps.alive + 1", "out.lamps.alive",
     "contract", r'Lamps from node "BCM" has a counter that stands still: Alive = 0 follows 0'),
    ("counter wraps early", "+ 1) % 16", "+ 1) % 15",
     "contract", r"has a counter that jumps: Alive = 0 follows 14, where 15 is right"),
    ("period too long", "DBC_LAMPS_PERIOD_US", "25000",
     "contract", r"Lamps .* comes too late: every 25\S* ms on average, .* period is 20 ms"),
    ("period too short", "DBC_BCM_STATUS_PERIOD_US", "DBC_LAMPS_PERIOD_US",
     "contract", r"BcmStatus .* comes too often: every (19|20)\S* ms .* period is 100 ms"),
    ("wrong checksum sent", "j1850_checksum(frame.data, frame.length)",
     "j1850_checksum(frame.data, 3)", "contract", r"Lamps .* has a wrong checksum: Crc is 0x"),
    ("wrong length", ".length = DBC_BCM_STATUS_LENGTH", ".length = 8",
     "contract", r"BcmStatus .* has 8 bytes instead of 2"),
    ("value out of range", " || voltage <= LAMP_VOLTAGE", "",
     "supply", r"Lamps .* has Duty = 133 %, outside the DBC's 0 to 100"),
    ("wrong ID", ".id = DBC_BCM_STATUS_ID", ".id = DBC_BCM_STATUS_ID + 1",
     "contract", r"the ID 281 from .* is not in body.dbc"),
    ("no hysteresis", "dark ? DAWN_LX : DUSK_LX", "DUSK_LX", "dusk", r"bus.Lamps.LowBeam == ON"),
    ("answer stalls", "if (frame->id == DIAGNOSTIC_RESPONSE_ID)", "if (frame->id == 0)",
     "diagnostics", r"22 F1 90"),
]


@pytest.mark.parametrize("right, wrong, scenario, message", [bug[1:] for bug in BUGS],
                         ids=[bug[0] for bug in BUGS])
def test_a_planted_bug_fails_with_a_message_that_leads_there(liftbench, program, example, tmp_path,
                                                             right, wrong, scenario, message):
    shutil.copytree(example, tmp_path, ignore=shutil.ignore_patterns("build"), dirs_exist_ok=True)
    source = tmp_path / "src/bcm.c"
    assert source.read_text().count(right) == 1
    source.write_text(source.read_text().replace(right, wrong))
    compile_library(program, tmp_path / "build/bcm.so", *tmp_path.glob("src/*.c"),
                    f"-I{example}/build/generated", "-w")
    done = liftbench("run", f"scenarios/{scenario}.yaml", "--bench", "benches/virtual.yaml",
                     expect=1)
    assert re.search(message, done.stdout, re.DOTALL), done.stdout
