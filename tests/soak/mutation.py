"""Builds the reference firmware with one mistake from tests/mutants, as a library.

As a program, it prints the bench file of each mutant whose name fits one of its arguments.
"""

import fnmatch
import functools
import itertools
import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from common import LIFTBENCH, ROOT, WORK
from libraries import bench_of

BUILD = Path(LIFTBENCH).parents[1]
ARCHIVES = [BUILD / f"lib/liftbench/libliftbench_{name}.a"
            for name in ["exports", "firmware", "firmware_edge", "can_db_catalogue",
                         "can_db_core"]]
INSTALLER = "firmware/controllers/library.cpp"
PARTS_OF_LIBRARY = ["firmware/abi", "firmware/controllers", "firmware/runtime"]


class BadMutant(Exception):
    pass


@dataclass(frozen=True)
class Mutant:
    """A unified diff, below a line that says what the mistake is."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def folder(self) -> Path:
        return WORK / "mutants" / self.name

    @property
    def harmless(self) -> str | None:
        """The reason, if a line `Harmless: REASON` says that no fair run can show the mistake."""
        found = re.search(r"^Harmless: *(\S.*)", self.path.read_text(), re.MULTILINE)
        return found[1] if found else None

    def sources(self) -> dict[str, str]:
        """The patched text of each file that it touches.

        A hunk goes by its text alone. Unlike patch(1), this refuses one that fits several places.
        """
        heading, *files = re.split(r"^--- a/(\S+)\n\+\+\+ .*\n", self.path.read_text(),
                                   flags=re.MULTILINE)
        if not heading.strip() or not files:
            raise BadMutant(f"{self.path}: needs a line that says what the mistake is, then a diff")
        patched = {}
        for name, hunks in zip(files[::2], files[1::2]):
            if not (ROOT / name).is_file():
                raise BadMutant(f"{self.path}: {name} is gone")
            original = text = "\n" + (ROOT / name).read_text()
            for hunk in re.split(r"^@@.*\n", hunks, flags=re.MULTILINE)[1:]:
                right, wrong = ("\n" + "".join(f"{line[1:]}\n" for line in hunk.splitlines()
                                               if not line.startswith(other)) for other in "+-")
                if (count := text.count(right)) != 1:
                    raise BadMutant(f"{self.path}: no longer applies. {name} has these lines "
                                    f"{count} times, not once:{right.rstrip()}")
                text = text.replace(right, wrong)
            if text == original:
                raise BadMutant(f"{self.path}: changes nothing in {name}")
            patched[name] = text[1:]
        return patched

    def build(self) -> Path:
        """Returns a bench file in which every node is the mutant."""
        folder = self.folder
        overlay = folder / "liftbench"  # comes first among the include folders
        shutil.rmtree(overlay, ignore_errors=True)
        patched = self.sources()
        for name, text in patched.items():
            (overlay / name).parent.mkdir(parents=True, exist_ok=True)
            (overlay / name).write_text(text)
        objects = []
        for name, (entry, [compiler, *flags]) in commands().items():
            touched = not patched.keys().isdisjoint(read_by(name))
            if touched or name == INSTALLER:  # the rest comes from the build's archives
                objects.append(folder / f"{name.replace('/', '-')}.o")
                own = [f"-I{folder}"] if touched else []
                self.check([*filter(None, [shutil.which("ccache")]), compiler, *own, *flags, "-w",
                            "-c", overlay / name if name in patched else entry, "-o", objects[-1]])
        self.check([*commands()[INSTALLER][1], "-w", "-shared", "-Wl,--undefined=liftbench_start",
                    "-Wl,--no-undefined", *objects, *ARCHIVES, "-o", folder / "mutant.so"])
        (folder / "bench.yaml").write_text(bench_of(folder / "mutant.so"))
        return folder / "bench.yaml"

    def check(self, command: list[str | Path]) -> None:
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True)
        if done.returncode != 0:
            raise BadMutant(f"{self.path}: does not build\n{done.stderr[:3000]}")


@functools.cache
def commands() -> dict[str, tuple[Path, list[str]]]:
    """The path, and the build's compiler and flags, of each source of the reference library."""
    found = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        path = Path(entry["file"]).resolve()
        if any(path.parent == ROOT / part for part in PARTS_OF_LIBRARY):
            words = shlex.split(entry["command"])
            found.setdefault(str(path.relative_to(ROOT)), (path, words[:words.index("-o")]))
    return found


@functools.cache
def read_by(name: str) -> set[str]:
    """A file, and the firmware's headers that it includes at any depth."""
    included = re.findall(r"^#include <liftbench/(firmware/.+)>", (ROOT / name).read_text(),
                          re.MULTILINE)
    return {name, *itertools.chain.from_iterable(map(read_by, included))}


def chosen(patterns: list[str]) -> list[Mutant]:
    """The mutants whose names fit any of the patterns, each of which must fit one."""
    every = {path.stem: Mutant(path) for path in (ROOT / "tests/mutants").rglob("*.patch")}
    for pattern in patterns:
        if not fnmatch.filter(every, pattern):
            raise BadMutant(f"no mutant in tests/mutants is named {pattern}")
    return [every[name] for name in sorted(every)
            if any(fnmatch.fnmatch(name, pattern) for pattern in patterns)]


if __name__ == "__main__":
    try:
        for mutant in chosen(sys.argv[1:] or ["*"]):
            print(mutant.build(), flush=True)
    except BadMutant as problem:
        sys.exit(str(problem))
