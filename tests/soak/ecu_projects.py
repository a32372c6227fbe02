"""`liftbench init --dbc` on the public DBC files."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from common import LIFTBENCH, ROOT, WORK, Skipped

sys.path.append(str(ROOT / "tests/support"))
from dbc_projects import nodes_of, passing_project  # noqa: E402

DBC_FILES = ROOT.parent / "shared/corpus/dbc"


def passes(number, dbc, node):
    project = WORK / f"ecu-projects/{number}"
    try:
        passing_project(LIFTBENCH, project, dbc, node)
    except AssertionError as error:
        print(f"{dbc.relative_to(DBC_FILES)}, node {node}: {error}", flush=True)
        return False
    shutil.rmtree(project)
    return True


def ecu_projects(quick):
    """A project for every node of every public DBC: it compiles with no warning, and passes."""
    if quick:
        raise Skipped("tests/e2e has the short case")
    if not DBC_FILES.is_dir():
        raise Skipped("../shared/corpus is not there")
    shutil.rmtree(WORK / "ecu-projects", ignore_errors=True)
    cases = [(dbc, node) for dbc in sorted(DBC_FILES.rglob("*.dbc")) for node in nodes_of(dbc)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, range(len(cases)), *zip(*cases)))
    print(f"{sum(results)} of {len(results)} nodes pass, of {len(dict(cases))} files")
    return all(results)
