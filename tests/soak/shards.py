"""The recipes of examples/many-machines. Each must give what one process finds by itself."""

import json
import os
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from typing import Any

import yaml

from common import LIFTBENCH, ROOT, WORK
from mutants import QUICK_MUTANT
from mutation import chosen

RECIPES = ROOT / "examples/many-machines"
ENVIRONMENT = {**os.environ, "PATH": f"{Path(LIFTBENCH).parent}:{os.environ['PATH']}"}
SHARDS = 4


def fresh_folder(name: str) -> Path:
    shutil.rmtree(WORK / name, ignore_errors=True)
    (WORK / name).mkdir()
    return WORK / name


def call(command: list[Any], folder: Path, expect: int, **variables: str) -> None:
    done = subprocess.run(list(map(str, command)), cwd=folder, env={**ENVIRONMENT, **variables},
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=1800)
    if done.returncode != expect:
        raise ChildProcessError(f"exit {done.returncode} from {done.args}\n{done.stdout}")


def findings(out: Path) -> dict[str, Any]:
    """All that a hunt wrote, but for what it cost."""
    def costless(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items()
                if name not in ("cpu_seconds", "wall_seconds", "peak_memory_mb")}

    return {**json.loads((out / "result.json").read_text(), object_hook=costless),
            "scenarios": {path.name: path.read_text() for path in out.glob("failures/*")},
            "junit": [(case.get("name"), [child.tag for child in case])
                      for case in ElementTree.parse(out / "junit.xml").iter("testcase")]}


def agree(recipe: str, merged: Path, whole: Path) -> bool:
    ours, wanted = findings(merged), findings(whole)
    different = [name for name in {**ours, **wanted} if ours.get(name) != wanted.get(name)]
    print(f"  {recipe}: {ours['runs']} runs, {len(ours['failures'])} distinct failures, "
          + (f"but {different} differ from {whole}" if different else "the same as unsharded"))
    return not different


def script_agrees(script: str, runs: int, **variables: str) -> bool:
    """Hunts a mutant, with names that a script must quote."""
    folder = fresh_folder(f"{script} recipe")
    shutil.copy(chosen([QUICK_MUTANT])[0].build(), folder / "it's a $bench.yaml")
    options = ["--bench", "it's a $bench.yaml", "--runs", runs, "--seed", 7]
    call([RECIPES / script, SHARDS, "the results", *options], folder, 1, **variables)
    call([LIFTBENCH, "hunt", *options, "--out", "whole"], folder, 1)
    return agree(script, folder / "the results/merged", folder / "whole")


def run_job(job: dict[str, Any], project: Path, artifacts: Path, context: dict[str, Any],
            variables: dict[str, Any]) -> None:
    """Runs a job's shell steps as they are written. Copies stand in for GitHub's actions."""
    def expand(text: object) -> str:
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda name: str(context[name[1]]), str(text))

    folder = fresh_folder("workflow/runner")
    variables = {name: expand(value) for name, value in {**variables, **job.get("env", {})}.items()}
    for step in job["steps"]:
        action, given = step.get("uses", "").partition("@")[0], step.get("with", {})
        if "run" in step:
            call(["sh", "-ec", step["run"]], folder, 0, **variables)
        elif action == "actions/checkout":
            shutil.copytree(project, folder, dirs_exist_ok=True)
        elif action == "actions/upload-artifact":
            shutil.copytree(folder / given["path"], artifacts / expand(given["name"]))
        elif action == "actions/download-artifact":
            for artifact in artifacts.glob(given["pattern"]):
                shutil.copytree(artifact, folder / given["path"] / artifact.name)


def workflow_agrees(runs: int) -> bool:
    folder = fresh_folder("workflow")
    project, artifacts = folder / "door", folder / "artifacts"
    if shutil.which("actionlint"):
        call(["actionlint", RECIPES / "github.yml"], folder, 0)
    else:
        print("  actionlint is not installed, so only the workflow's steps are checked")
    call([LIFTBENCH, "init", project], folder, 0)
    workflow = yaml.safe_load((RECIPES / "github.yml").read_text())
    matrix = workflow["jobs"]["hunt"]["strategy"]["matrix"]["shard"]
    context = {"github.run_number": 7, "strategy.job-total": len(matrix)}
    variables = {**workflow["env"], "RUNS": runs}
    for shard in matrix:
        run_job(workflow["jobs"]["hunt"], project, artifacts, {**context, "matrix.shard": shard},
                variables)
    call([LIFTBENCH, "hunt", "--bench", "benches/virtual.yaml", "--runs", runs, "--seed", 7,
          "--out", folder / "whole"], folder / "runner", 0)
    run_job(workflow["jobs"]["merge"], project, artifacts, context, variables)
    return agree("github.yml", artifacts / "merged", folder / "whole")


def shards(quick: bool) -> bool:
    """The recipes for GNU parallel and for a CI matrix, against an unsharded hunt."""
    try:
        return (script_agrees("parallel.sh", 32 if quick else 800)
                and (quick or workflow_agrees(160)))
    except ChildProcessError as problem:
        print(problem)
        return False
