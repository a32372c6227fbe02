"""Plant libraries, and the examples that close a loop."""

import json
import math
import re
import shlex
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from dbc_projects import checked, compile_library
from live_page import download, inject, sees, step
from projects import build, built_example, call
from small_fmus import ROOT, plant_samples
from test_report import go, page as report_page  # noqa: F401


@pytest.fixture(scope="module")
def cruise(program, tmp_path_factory):
    return built_example(program, "cruise-control", tmp_path_factory)


def verdicts(program, example, bench):
    said = checked(program, "run", "scenarios", "--bench", f"benches/{bench}.yaml", "--json",
                   cwd=example)
    return [json.loads(line)["verdict"] for line in said.splitlines()]


@pytest.mark.parametrize("bench", ["virtual", "emulated"])
def test_the_cruise_control_passes(program, cruise, bench):
    assert verdicts(program, cruise, bench) == ["pass"] * 3


def test_the_loop_follows_its_closed_form_and_repeats_itself(liftbench, program, cruise, tmp_path):
    for out in "ab":
        liftbench("run", cruise / "scenarios/step.yaml", "--bench", cruise / "benches/virtual.yaml",
                  "--out", out)
    assert len({(tmp_path / out / "recording.lbr").read_bytes() for out in "ab"}) == 1
    speeds = plant_samples(program, tmp_path / "a/recording.lbr")["v"]
    assert len(speeds) > 4000

    # The force first comes at 21 ms. After that the controller knows the speed of 30 ms before,
    # on average, which makes the loop a delay equation; this is its solution to first order.
    delay, start = 0.030, 0.021
    for time, speed in speeds[100:]:
        assert speed == pytest.approx(5 * (1 - math.exp(-time)), abs=0.1)
        rate = 1 / (1 - 0.95 * delay)
        assert speed == pytest.approx(5 * (1 - math.exp(-rate * (time - start))), abs=0.02)


def test_a_weak_controller_fails(liftbench, program, cruise, tmp_path):
    source = (cruise / "src/cruise.c").read_text()
    (tmp_path / "weak.c").write_text(source.replace("950.0", "475.0"))
    compile_library(program, tmp_path / "weak.so", tmp_path / "weak.c", "-w",
                    f"-I{cruise}/build/generated")
    text = (cruise / "benches/virtual.yaml").read_text().replace("../build/cruise.so", "weak.so")
    (tmp_path / "b.yaml").write_text(text.replace("../", f"{cruise}/"))
    done = liftbench("run", cruise / "scenarios/step.yaml", "--bench", "b.yaml", expect=1)
    assert "plant.v > 3.16" in done.stdout


def test_the_report_plots_it(liftbench, program, cruise, tmp_path, report_page):  # noqa: F811
    liftbench("run", cruise / "scenarios/hill.yaml", "--bench", cruise / "benches/virtual.yaml",
              "--out", "out")
    browser = report_page()
    assert "plant cart.fmu" in browser.one("body").text
    go(browser, 2.0005)
    speed = dict(plant_samples(program, tmp_path / "out/recording.lbr")["v"])[2]
    assert browser.texts("[data-row='plant.v'] .value") == [f"{speed:.6g} m/s"]
    assert liftbench("replay", "out/recording.lbr", "--node", "Cruise").stdout.startswith("SAME")


def test_the_live_view_sets_and_sticks_the_plant(live, page, liftbench, cruise, tmp_path,
                                                 monkeypatch):
    monkeypatch.chdir(tmp_path)
    bench = live("--bench", cruise / "benches/virtual.yaml", "--paused", "--speed", 1000000,
                 "--trace", "live.log")
    page.get(bench.url)
    page.one("[aria-label='Set plant.slope']").click()
    assert not page.all("[aria-label='Set plant.v']")
    page.one("#set [name=value]").send_keys(Keys.CONTROL, "a")
    page.one("#set [name=value]").send_keys("0.1", Keys.ENTER)
    step(page, "10 s")
    sees(page, "#signals tr", r"plant\.v-0\.98\d+ m/s")
    inject(page, "stick", "plant.v")
    step(page)
    page.one("#finish").click()
    sees(page, "#status", "pass")
    first = bench.result()
    assert first["faults"][0]["hits"] > 0
    for arguments in (shlex.split(first["rerun"])[1:], ["run", download(page)]):
        liftbench(*arguments, "--trace", "again.log")
        assert Path("again.log").read_bytes() == Path("live.log").read_bytes()


def test_the_bottling_line_is_run_over_the_bus(liftbench, program, tmp_path_factory, tmp_path):
    line = built_example(program, "bottling-line", tmp_path_factory)
    assert verdicts(program, line, "virtual") == ["pass"] * 2
    bench = ["--bench", line / "benches/virtual.yaml"]
    liftbench("run", line / "scenarios/shift.yaml", *bench, "--out", "out")
    samples = plant_samples(program, tmp_path / "out/recording.lbr")
    changes = [time for time, _ in samples["pump"][1:]]
    end = samples["litres"][-1][0]
    pumping = sum(off - on for on, off in zip(changes[::2], [*changes[1::2], end]))
    assert samples["litres"][-1][1] == pytest.approx(35 + 3 * pumping - 12 * 10, abs=1e-3)

    fault = re.search(r"`(\{stick.*?\})`", (line / "README.md").read_text())[1]
    (tmp_path / "s.yaml").write_text(f"steps: [{fault}, wait: 30s]")
    assert "the tank never overflows" in liftbench("run", "s.yaml", *bench, expect=1).stdout


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_init_starts_a_plant_that_follows_its_equation(liftbench, program, tmp_path, language):
    liftbench("init", "heater", "--plant", "--language", language)
    assert "100% tests passed" in call("ctest", "--test-dir", build(tmp_path / "heater", "-GNinja"))
    samples = plant_samples(program, tmp_path / "heater/build/results/scenarios/recording.lbr")
    [(since, power)] = samples["power"][1:]
    heating = [(time, value) for time, value in samples["temperature"] if since < time < 10]
    assert power == 500 and len(heating) > 900
    for time, value in heating:
        assert value == pytest.approx(70 - 50 * math.exp((since - time) / 10), abs=1e-3)


def test_a_library_that_never_settles_in_its_own_loop_is_invalid(liftbench, program, tmp_path):
    liftbench("init", ".", "--plant", "--language", "c")
    compile_library(program, tmp_path / "build/plant.so", tmp_path / "src/plant.c", "-lm")
    with open(tmp_path / "bench.yaml", "a") as bench:
        bench.write("  plant.room: plant.temperature + 1\n")
    assert "never settles" in liftbench("run", "--bench", "bench.yaml", expect=3).stdout


@pytest.mark.parametrize("right, wrong, code, message", [
    ("return now + SAMPLING_PERIOD;", "return LIFTBENCH_PLANT_FAILED;", 3, "failed a step"),
    ("return now + SAMPLING_PERIOD;", "return now;", 3, "which is not after now"),
    ("= temperature;", "= now > 0 ? NAN : 0;", 3, "gave NaN for temperature"),
    ("last_step = now;", "if (now > 0) *(volatile int*)0 = 1;", 3, "liftbench_plant_step"),
    (".start = 10}", ".start = 0}", 3, 'refused to start; it last said "capacity and loss'),
    ("= LIFTBENCH_PLANT_ABI_VERSION", "= 9", 2, "for version 9 of the plants' ABI"),
    ('.name = "room"', '.name = "power"', 2, '"power"'),
    (".inputs = input_list", ".inputs = (void*)8", 2, "liftbench_plant_describe"),
    ("bool liftbench_plant_start", "bool other", 2, "liftbench_plant_start"),
])
def test_a_broken_plant_library_is_never_the_firmwares_failure(liftbench, program, tmp_path, right,
                                                               wrong, code, message):
    liftbench("init", ".", "--plant", "--language", "c")
    text = (ROOT / "firmware/template/plant/plant.c").read_text()
    assert text.count(right) == 1
    (tmp_path / "p.c").write_text(text.replace(right, wrong))
    compile_library(program, tmp_path / "build/plant.so", tmp_path / "p.c", "-w", "-lm")
    done = liftbench("run", "scenarios/heats.yaml", "--bench", "bench.yaml", expect=code)
    assert message in done.stdout + done.stderr
