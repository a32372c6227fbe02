"""The lift on a user's frames."""

import json
import random
import re
import shutil
from pathlib import Path

import canmatrix.formats
import pytest

from dbc_projects import compile_library
from live_page import sees, step
from packed_lift import packed_bench
from projects import built_example
from test_report import go, page as report_page  # noqa: F401

REFERENCE = "lib/liftbench/reference.so"
NODES = ["drive", "dispatcher", "door-front", "door-back", "car", "hall"]
WIRES = ["Drive", "DriveSpeed", "DoorMotor", "CarCall", "HallCall", "CarLight", "HallLight",
         "CarLantern", "CarPositionIndicator", "CarWeightAlarm"]


@pytest.fixture
def packed(program, tmp_path):
    return lambda *rest, **options: packed_bench(program, tmp_path, *rest, **options)


@pytest.fixture
def run(liftbench, packed, tmp_path):
    def call(scenario, *arguments, expect=0):
        (tmp_path / "s.yaml").write_text(scenario)
        return liftbench("run", "s.yaml", "--bench", packed(), *arguments, expect=expect)
    return call


def entries(liftbench):
    return map(json.loads, liftbench("show", "out/recording.lbr", "--json").stdout.splitlines())


@pytest.mark.parametrize("options", [{}, {"fd": True}, {"timed": False}, {"wires": WIRES},
                                     {"shaft_ms": 10}], ids=str)
def test_the_suite_passes(liftbench, packed, options):
    assert re.search(r"(\d+) runs: \1 pass", liftbench("run", "suite", "--bench",
                                                       packed(**options)).stdout)


@pytest.mark.parametrize("building", ["classic", "office"])
def test_other_buildings_are_served(liftbench, packed, building):
    liftbench("run", "--building", building, "--bench", packed(building=building), "--drop", 50)


@pytest.mark.parametrize("node", ["{library: '%s'}", "{placement: emulated}"])
def test_the_reference_firmware_meets_the_frames_in_each_placement(liftbench, program, packed,
                                                                   tmp_path, node):
    node = node.replace("%s", str(Path(program).parents[1] / REFERENCE))
    bench = packed("nodes:\n" + "".join(f"  {name}: {node}\n" for name in NODES))
    liftbench("run", "--bench", bench, "--trace", "t.log", "--out", "out")
    assert {len(line.split()[2].split("#")[0]) for line in open(tmp_path / "t.log")} == {3}
    for name in ["drive", "door-front", "car"]:
        assert liftbench("replay", "out/recording.lbr", "--node", name).stdout.startswith("SAME")


def test_another_decoder_reads_from_the_frames_what_the_lift_does(run, liftbench, tmp_path):
    run("passengers: [0s 1 FRONT 8 FRONT]", "--out", "out")
    matrix = canmatrix.formats.loadp_flat(str(tmp_path / "packed.dbc"))
    heights, counts = [], {}
    for entry in entries(liftbench):
        if entry["type"] != "frame":
            continue
        data = bytes.fromhex(entry["data"])
        values = {name: float(each.phys_value) for name, each
                  in matrix.frame_by_name(entry["message"]).decode(data).items()}
        crc = 0xFF
        for byte in entry["id"].to_bytes(2, "big") + data[1:]:
            crc ^= byte
            for _ in range(8):
                crc = (crc << 1 ^ (0x1D if crc & 0x80 else 0)) & 0xFF
        assert values["Crc"] == crc ^ 0xFF
        assert values["Alive"] == (counts.get(entry["id"], -1) + 1) % 16
        counts[entry["id"]] = values["Alive"]
        if "carlevelpositionvalue" in values:
            heights.append(values["carlevelpositionvalue"])
            assert entry["carries"]["CarLevelPosition"] == f"{round(1000 * heights[-1])} mm"
        if "carweightvalue" in values:
            assert values["carweightvalue"] in (0, 68)  # 150 lb
    assert heights == sorted(heights) and heights[0] == 0 and heights[-1] >= 34.9
    assert max(high - low for low, high in zip(heights, heights[1:])) == pytest.approx(0.3)


def test_a_fault_on_a_message_takes_its_frame_and_stick_only_its_signal(run):
    run("""steps:
      - wait: 300ms
      - {corrupt: DoorClosed_Front_Left, part: checksum, for: 300ms}
      - wait: 250ms
      - expect: age(bus.DoorOpened_Back_Right) > 200ms and age(bus.CarLevelPosition) < 60ms
      - wait: 1s
      - {stick: DoorOpened_Back_Left, at: true, for: 100ms}
      - {expect: bus.DoorOpened_Back_Left, within: 60ms}
      - expect: not bus.Doors1.dooropenedbackleftvalue and bus.Doors1.dooropenedbackrightvalue
      - wait: 10s
    """)


def test_a_failure_names_the_users_signal(run):
    done = run("steps: [wait: 100ms, expect: bus.CarLevelPosition == 500]", expect=1)
    assert "Shaft1.carlevelpositionvalue" in done.stdout


def test_analyze_has_the_users_frames(liftbench, packed):
    text = liftbench("analyze", "--bench", packed()).stdout
    assert re.search(r"050 +Shaft1 +\d +50\.000 .*ok; carries .*CarLevelPosition", text)
    assert "00000600" not in text


def test_the_pages_name_both(run, liftbench, live, packed, report_page):  # noqa: F811
    run("{passengers: [0s 1 FRONT 3 FRONT], steps: [wait: 40s]}", "--out", "out")
    browser = report_page()
    go(browser, 39)
    for name in ("bus.CarLevelPosition", "bus.Shaft1.carlevelpositionvalue"):
        browser.one("#signal").send_keys(name + "\n")
    assert re.search(r"(9900|10000) mm", browser.one("[data-row='bus.CarLevelPosition']").text)
    assert "Shaft1.carlevelpositionvalue" in browser.one("[data-row='bus.CarLevelPosition']").text
    assert browser.texts("[data-row='bus.Shaft1.carlevelpositionvalue'] .value") in (
        ["9.9 m"], ["10 m"])

    browser.get(live("--bench", packed(), "--paused", "--speed", 1000000).url)
    step(browser, "1 s")
    sees(browser, "#bus tr", "^050Shaft1")
    sees(browser, "#bus tr", r"^CarLevelPosition0 mmShaft1\.carlevelpositionvalue")
    browser.get("about:blank")


def test_the_starting_map_is_one_that_works(liftbench, tmp_path):
    (tmp_path / "own.dbc").write_text(liftbench("dbc").stdout)
    (tmp_path / "b.yaml").write_text("dbc: own.dbc\n" + liftbench("dbc", "--map").stdout)
    liftbench("run", "--bench", "b.yaml")


@pytest.mark.parametrize("seed", range(12))
def test_any_part_of_the_map_serves_under_drops(liftbench, packed, seed):
    """Each frame is mapped or not by chance, so the lift's own messages travel beside them."""
    chance, bench = random.Random(seed), packed("bitrate: 1M")
    text = bench.read_text()
    for frame in sorted(set(re.findall(r" (\w+\d)\.[a-z]", text))):
        if chance.random() < 0.5:
            text = re.sub(rf".* {frame}\.[a-z].*\n", "", text)
    bench.write_text(text)
    liftbench("run", "--bench", bench, "--seed", seed, "--drop", 50)


@pytest.mark.parametrize("file, right, wrong, error", [
    ("dbc", "|15@0+ (0.01,-1)", "|11@0+ (0.01,-1)",
     "holds -1000 mm to 19470 mm, and CarLevelPosition needs 0 to 35000 mm"),
    ("dbc", "(0.01,-1)", "(0.25,-1)", "has steps of 250 mm"),
    ("dbc", "(0.25,0)", "(4,0)", "has steps of 0.04 m/s"),
    ("dbc", '"cm/s"', '"rpm"', 'is in "rpm", which the bench cannot turn'),
    ("yaml", ", NUDGE: 4", "", "NUDGE of DoorMotor_.* has no value"),
    ("yaml", "NUDGE: 4", "NUDGE: 5", "have the same value"),
    ("yaml", "NUDGE: 4", "NUDGE: 8", '"8"|8 '),
    ("yaml", "CarWeightAlarm: Load1.", "CarWeightAlarm: Lod1.", 'did you mean "Load1"'),
    ("yaml", "  CarWeightAlarm:", "  CarWeightAlram:", 'did you mean "CarWeightAlarm"'),
    ("yaml", "Load1.carweightalarmvalue", "Load1.carweightvalue", "would be driven twice"),
    ("yaml", "Load1.carweightalarmvalue", "Load1.Alive", "counter or checksum"),
    ("yaml", "Load1.carweightalarmvalue", "Calls1.carcall1frontvalue", "would have two senders"),
    ("yaml", "  DesiredFloor.hallway", "# DesiredFloor.hallway", "its field hallway has no signal"),
])
def test_a_wrong_map_is_refused_with_its_line(liftbench, packed, file, right, wrong, error):
    bench = packed()
    path = bench.with_suffix(f".{file}")
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    said = liftbench("run", "--bench", bench.name, expect=2).stderr
    line = re.match(rf"packed.yaml:(\d+): .*({error})", said)
    assert line, said
    assert re.match(r" +[\w.]+: .*\d\.", bench.read_text().splitlines()[int(line[1]) - 1])


def test_a_frame_too_slow_for_a_button_is_refused(liftbench, packed):
    bench = packed(wires=["CarCall"])
    dbc = bench.with_suffix(".dbc")
    only_cyclic = re.sub(r"(SendType. BO_ \d+) 1;", r"\1 0;", dbc.read_text())
    dbc.write_text(only_cyclic.replace(" 100;", " 500;"))
    assert "needs it every 200 ms" in liftbench("run", "--bench", bench, expect=2).stderr


@pytest.fixture(scope="module")
def door(program, tmp_path_factory):
    return built_example(program, "packed-door", tmp_path_factory)


def test_the_packed_door_passes_the_suite_and_replays(liftbench, door):
    bench = ["--bench", door / "benches/virtual.yaml"]
    done = liftbench("run", "suite", *bench)
    assert re.search(r"(\d+) runs: \1 pass", done.stdout) and not done.stderr
    liftbench("run", *bench, "--drop", 50, "--out", "out")
    assert "SAME" in liftbench("replay", "out/recording.lbr", "--node", "door-front").stdout


def test_the_packed_door_works_on_an_emulated_board(liftbench, door):
    text = (door / "benches/virtual.yaml").read_text()
    (door / "benches/board.yaml").write_text(
        text.replace("library: ../build/door.so", "image: ../build/door.elf"))
    liftbench("run", "--bench", door / "benches/board.yaml")


@pytest.mark.parametrize("file, right, wrong, message", [
    ("inputs.c", "|| sensors->right_blocked", "", "(?i)reversal"),
    ("inputs.c", "in.load.overload || in.load.mass > CAPACITY_KG", "false", "(?i)overload"),
    ("door.c", "alive + 1", "alive", "DoorDrive .* has a counter that stands still"),
    ("door.c", "= frame_checksum(&frame)", "= 0", "DoorDrive .* has a wrong checksum"),
    ("door.c", "DBC_DOOR_DRIVE_PERIOD_US", "20000", "DoorDrive .* comes too late"),
    ("door.c", ".length = DBC_DOOR_DRIVE_LENGTH", ".length = 3", "DoorDrive .* 3 bytes"),
    ("door.c", ".id = DBC_DOOR_HEARTBEAT_ID", ".id = DBC_LOAD_ID", "Load"),
])
def test_a_bug_in_the_packed_door_fails(liftbench, program, door, tmp_path, file, right, wrong,
                                        message):
    shutil.copytree(door, tmp_path, ignore=shutil.ignore_patterns("build"), dirs_exist_ok=True)
    source = tmp_path / "src" / file
    assert source.read_text().count(right) == 1
    source.write_text(source.read_text().replace(right, wrong))
    compile_library(program, tmp_path / "build/door.so", *tmp_path.glob("src/*.c"),
                    f"-I{door}/build/generated", "-w")
    done = liftbench("run", "suite", "--bench", "benches/virtual.yaml", "--until-fail", expect=1)
    assert re.search(message, done.stdout), done.stdout
