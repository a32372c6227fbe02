"""Builds in other ways than the usual one: each source by itself, and on Debian 13."""

import json
import os
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from common import ROOT, WORK, Skipped

ON_DEBIAN_13 = """
    grep 'VERSION_ID="13"' /etc/os-release
    cd /liftbench
    tools/demo
    tools/test unit
    build/bin/liftbench run suite | tail -n 1
    tools/demo --bench vcan
    apt-get install -y -qq --no-install-recommends "$(tools/package)" >/dev/null
    liftbench run --bench emulated door-front-cycle
"""
# The mounts are those of a namespace of its own, and so go with it.
ENTER = """
    mount -t proc proc "$0/proc"
    mount -t sysfs -o ro sysfs "$0/sys"
    mount --rbind /dev "$0/dev"
    exec chroot "$0" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin \\
        bash -euo pipefail -c "$1"
"""


def includes(quick):
    """Every source compiles by itself, with no precompiled header and none of its folder."""
    if quick:
        raise Skipped("it takes ten minutes")
    build = ROOT / "build/includes"
    subprocess.run(["cmake", "--preset", "test", "-B", build, "-DLIFTBENCH_UNITY=OFF",
                    "--log-level=WARNING"], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    targets = subprocess.run(["ninja", "-t", "targets", "all"], cwd=build, check=True, text=True,
                             stdout=subprocess.PIPE).stdout
    generated = re.findall(r"^(.*\.pb\.h):", targets, re.MULTILINE)
    subprocess.run(["ninja", "--quiet", "liftbench_template", *generated], cwd=build, check=True)

    def compiles(entry):
        words = shlex.split(entry["command"])
        command = [*words[:words.index("-o")], "-fsyntax-only", entry["file"]]
        return subprocess.run(command, cwd=build).returncode == 0

    entries = {entry["file"]: entry
               for entry in json.loads((build / "compile_commands.json").read_text())
               if not entry["file"].startswith(str(build))}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(compiles, entries.values()))
    print(f"{sum(results)} of {len(results)} sources compile by themselves")
    return all(results)


def debian_mirror():
    """The address from which this machine gets Debian's packages."""
    sources = subprocess.run(["apt-get", "indextargets", "--format", "$(LABEL) $(REPO_URI)"],
                             check=True, text=True, stdout=subprocess.PIPE).stdout
    found = re.search(r"^Debian (\S+)$", sources, re.MULTILINE)
    if not found:
        raise Skipped("apt has no source of Debian's")
    return found[1]


def debian_13(quick):
    """In a Debian 13 chroot: the demo, the unit tests, the suite, vcan and the package."""
    if quick or os.geteuid() != 0:
        raise Skipped("it takes a quarter of an hour, and root")
    subprocess.run([ROOT / "tools/install-packages", "chroot"], check=True)
    system = WORK / "debian-13"
    if not (system / "etc/os-release").exists():
        subprocess.run(["mmdebstrap", "--variant=apt", "trixie", system, debian_mirror()],
                       check=True)

    shutil.rmtree(system / "liftbench", ignore_errors=True)
    subprocess.run(["git", "clone", "--quiet", ROOT, system / "liftbench"], check=True)
    done = subprocess.run(["unshare", "--mount", "sh", "-ec", ENTER, system, ON_DEBIAN_13],
                          stdin=subprocess.DEVNULL)
    return done.returncode == 0
