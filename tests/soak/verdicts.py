"""Silent firmware must never pass, and correct firmware must never fail."""

import itertools
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from buildings import buildings
from common import LIFTBENCH, WORK
from libraries import REFERENCE
from mutation import BUILD
from tuned import tuned

FOLDER = WORK / "verdicts"
CONTROLLERS = ["DriveControl", "Dispatcher", "DoorControl_Front_*", "CarButtonControl_*_Front",
               "LanternControl_*", "CarPositionControl", "HallButtonControl_*_Front_*"]
SILENCES = ["mute", "after-reset"]

# Nobody in these runs uses the node `spare`, the back of floor 7, or floor 8.
UNRELATED_FAULTS = [
    "",
    "{drop: CarCall_7_Back}",
    "{drop: CarCall_7_Back, burst: true}",
    "{delay: CarCall_7_Back, by: 2s}",
    "{stick: CarLight_8_Front, at: false}",
    "{stick: AtFloor_8_Front, at: false}",
    "{stick: DoorMotor_Back_Left, at: STOP}",
    "{stick: CarCall_7_Back, at: false}",
    "{power_off: spare}",
    "{power_off: spare, availability: 50%, mttr: 5s}",
    "{reset: spare, from: 1s}",
    "{bus_errors: spare, percent: 20}",
    "{bus_errors: spare}",
    "{babble: spare, id: '0x7FF', percent: 10}",
    "{clock_drift: spare, by: -10%}",
    "{late: spare, by: 20ms}",
    "{fail: brake, for: 1s}",
    "{fail: fan}",
]


def judge(number, library, controller, reset, fault):
    """The verdict, and the scenario that has it."""
    bench = FOLDER / f"bench-{number}.yaml"
    bench.write_text(json.dumps({"nodes": {
        "tested": {"controllers": [controller], "library": str(library)},
        "spare": {"controllers": ["CarButtonControl_7_Back"]}}}))
    faults = [*filter(None, [fault]), *(["{reset: tested, from: 3s}"] if reset else [])]
    scenario = FOLDER / f"scenario-{number}.yaml"
    scenario.write_text(f"bench: {bench.name}\nbuilding: warm.yaml\nfaults: [{', '.join(faults)}]\n"
                        "passengers: [0s 1 FRONT 3 FRONT, 5s 4 FRONT 1 FRONT]\n")
    done = subprocess.run([LIFTBENCH, "run", scenario, "--json"], capture_output=True, text=True)
    return json.loads(done.stdout)["verdict"] if done.stdout else done.stderr, scenario


def silent_controllers(quick):
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "warm.yaml").write_text("motor: {heat: true}\n")
    libraries = {silence: BUILD / f"tests/silent-{silence}.so" for silence in SILENCES}
    # The reference in the same place shows that the silence is what fails.
    libraries["reference"] = REFERENCE
    cases = list(itertools.product(libraries, CONTROLLERS, UNRELATED_FAULTS))[::11 if quick else 1]

    def is_right(number, case):
        kind, controller, fault = case
        verdict, scenario = judge(number, libraries[kind], controller, kind != "mute", fault)
        right = verdict == ("pass" if kind == "reference" else "fail")
        if not right:
            print(f"{kind} {controller}: {verdict} for {scenario}", flush=True)
        return right

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        right = list(pool.map(is_right, itertools.count(), cases))
    silent = sum(kind != "reference" for kind, _, _ in cases)
    print(f"{sum(right)} of {len(right)} verdicts are right: {silent} runs with a silent "
          f"controller, and {len(right) - silent} with the reference in its place")
    return all(right)


def verdicts(quick):
    """No mute or bricked controller passes; no random building or tuned controller fails."""
    return all([silent_controllers(quick), buildings(quick), tuned(quick)])
