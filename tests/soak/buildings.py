"""Seeded random buildings, drawn from the whole range of each setting in building.proto."""

import json
import math
import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import LIFTBENCH, ROOT, WORK, run_all

COUNT = 300
QUICK_COUNT = 4

# A building changes one of these shares of the settings.
SHARES_CHANGED = [0.1, 0.3, 0.6, 1]

# People use only the floors that Fast reaches in this time, so that every run is quick.
LONGEST_FLIGHT_S = 150

Value = bool | float
Landing = tuple[int, str]


@dataclass(frozen=True)
class Setting:
    kind: str
    unit: str = ""
    least: float = 0
    most: float = 0

    def draw(self, rng: random.Random) -> Value:
        """Either end of the range one time in ten, and otherwise each magnitude alike."""
        if self.kind == "bool":
            return rng.random() < 0.5
        value = rng.choices([self.least, self.most, math.exp(rng.uniform(
            math.log(self.least or self.most / 1000), math.log(self.most)))], [1, 1, 8])[0]
        return round(value) if self.kind == "uint32" else float(f"{value:.4g}")

    def text(self, value: Value) -> str:
        return str(value).lower() if self.kind == "bool" else f"{value:f}{self.unit}"


def read_settings(message: str = "Building", prefix: str = "") -> dict[str, Setting]:
    """Each flag and number of a building file, by a name such as `drive.fast`."""
    schema = (ROOT / "bench/lift/proto/building.proto").read_text()
    [body] = re.findall(rf"^message {message} {{(.*?)^}}", schema, re.DOTALL | re.MULTILINE)
    found = {}
    for kind, name, rule in re.findall(r"^  (?:optional )?(\w+) (\w+) = \d+(.*)", body,
                                       re.MULTILINE):
        if kind[0].isupper():
            found |= read_settings(kind, f"{prefix}{name}.")
        elif kind == "bool":
            found[prefix + name] = Setting(kind)
        elif kind != "string" and name not in ("version", "bitrate"):
            [(unit, least, most)] = re.findall(
                r'(?:unit: "(.*)", )?least: ([\d.]+), most: ([\d.]+)', rule)
            found[prefix + name] = Setting(kind, unit, float(least), float(most))
    return found


SETTINGS = read_settings()


def draw_landings(rng: random.Random, floors: int) -> list[Landing]:
    shares = {"front": rng.choice([1, 0.7, 0.2, 0]), "back": rng.choice([0, 0, 0.3, 1])}
    landings = {(floor, side) for floor in range(1, floors + 1) for side, share in shares.items()
                if rng.random() < share}
    return sorted(landings | {(end, max(shares, key=lambda side: shares[side]))
                              for end in (1, floors)})


def write_building(path: Path, values: dict[str, Value], landings: list[Landing]) -> None:
    """One setting a line, so that the line of an error names one."""
    lines = ["landings:"]
    for side in sorted({side for _, side in landings}):
        lines.append(f"  {side}: {[floor for floor, each in landings if each == side]}")
    written = set()
    for name, value in sorted(values.items()):
        *parents, key = name.split(".")
        for depth, parent in enumerate(parents):
            if (place := tuple(parents[:depth + 1])) not in written:
                written.add(place)
                lines.append(f"{'  ' * depth}{parent}:")
        lines.append(f"{'  ' * len(parents)}{key}: {SETTINGS[name].text(value)}  # {name}")
    path.write_text("\n".join(lines) + "\n")


def analyze(building: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([LIFTBENCH, "analyze", "--building", building, "--json"], text=True,
                          capture_output=True, stdin=subprocess.DEVNULL)


def redraw_refused(rng: random.Random, values: dict[str, Value], path: Path, error: str) -> None:
    """Draws again, or leaves at its default, one of the settings that an error names."""
    [line] = re.findall(rf"{re.escape(path.name)}:(\d+): ", error)
    blamed = error + path.read_text().splitlines()[int(line) - 1]
    name = rng.choice([name for name in values if re.search(rf"\b{name}\b", blamed)
                       and name != "floors"])
    if rng.random() < 0.2:
        del values[name]
    else:
        values[name] = SETTINGS[name].draw(rng)


def draw_passengers(rng: random.Random, values: dict[str, Value], landings: list[Landing]) -> str:
    """Strays, a group at one landing, and people who start in the car."""
    reach = LONGEST_FLIGHT_S * values.get("drive.fast", 5) / values.get("floor_height", 5)
    near = [each for index, each in enumerate(landings) if index < 3 or each[0] <= 1 + reach]

    def place() -> str:
        return "{} {}".format(*rng.choice(near))

    lines = [f"{rng.uniform(0, 90):.2f}s {place()} {place()}" for _ in range(rng.randint(2, 6))]
    group = f"{rng.uniform(0, 60):.2f}s {place()}"
    lines += [f"{group} {place()}" for _ in range(rng.choice([0, 3, 11]))]
    lines += [f"0s 0 {landings[0][1]} {place()}" for _ in range(rng.choice([0, 0, 2]))]
    return "\n".join(lines) + "\n"


def draw_case(seed: int) -> list[object]:
    """The arguments of a run in a building that loads, at the lowest bit rate that is enough."""
    rng = random.Random(f"building {seed}")
    share = rng.choice(SHARES_CHANGED)
    values = {name: setting.draw(rng) for name, setting in SETTINGS.items()
              if rng.random() < share or name == "floors"}
    landings = draw_landings(rng, int(values["floors"]))
    building, passengers = WORK / f"building-{seed}.yaml", WORK / f"building-{seed}.pass"
    write_building(building, values, landings)
    while (analysis := analyze(building)).returncode == 2:
        redraw_refused(rng, values, building, analysis.stderr)
        write_building(building, values, landings)
    passengers.write_text(draw_passengers(rng, values, landings))
    return [passengers, "--building", building, "--seed", seed,
            "--bitrate", json.loads(analysis.stdout)["lowest_bitrate"]]


def buildings(quick: bool) -> bool:
    """The reference firmware in 300 random buildings, at the lowest bit rate that is enough."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        cases = list(pool.map(draw_case, range(1, 1 + (QUICK_COUNT if quick else COUNT))))
    return all(run_all(cases))
