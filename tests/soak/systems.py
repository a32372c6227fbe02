"""Builds in other ways than the usual one: each source by itself, and in clean Debian systems."""

import json
import os
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from common import LIFTBENCH, ROOT, WORK, Skipped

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
# The shell steps of the project's workflow, and the files that its other steps take.
ON_A_RUNNER = """
    cd /project
    sh ci/run install
    XDG_CACHE_HOME="$PWD/.cache" sh ci/run
    ls .cache/*.deb .cache/liftbench/kernel-*/vmlinux build/results/{ctest,vcan,emulated}/junit.xml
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


def succeeds_in(system, script):
    return subprocess.run(["unshare", "--mount", "sh", "-ec", ENTER, system, script],
                          stdin=subprocess.DEVNULL).returncode == 0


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
    return succeeds_in(system, ON_DEBIAN_13)


def fresh_runner(name, source):
    """A system like the container debian:12, with a new project's committed files in /project."""
    system, project = WORK / name, WORK / f"{name}-project"
    for folder in (system, project):
        shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(["mmdebstrap", "--quiet", "--variant=minbase", "bookworm", system,
                    debian_mirror()], check=True)
    subprocess.run([LIFTBENCH, "init", project], check=True, stdout=subprocess.DEVNULL)
    settings = project / "ci/liftbench.conf"
    settings.write_text(settings.read_text().replace('SOURCE=""', f'SOURCE="{source}"'))
    for words in (["init", "--quiet"], ["add", "."],
                  ["checkout-index", "--all", f"--prefix={system}/project/"]):
        subprocess.run(["git", *words], cwd=project, check=True)
    return system


def package_from_git():
    """The package that `ci/run install` builds and caches, or None."""
    system = fresh_runner("ci-from-git", "file:///liftbench.git")
    subprocess.run(["git", "clone", "--quiet", "--bare", ROOT, system / "liftbench.git"],
                   check=True)
    if not succeeds_in(system, "cd /project && sh ci/run install && liftbench run"):
        return None
    return next((system / "project/.cache").glob("*.deb"))


def project_passes_with(package):
    system = fresh_runner("ci-from-package", "file:///liftbench.deb")
    shutil.copy(package, system / "liftbench.deb")
    return succeeds_in(system, ON_A_RUNNER)


def ci_template(quick):
    """`ci/run` of a new project in clean Debian 12 chroots, from a git URL and from a package."""
    if quick or os.geteuid() != 0:
        raise Skipped("it takes a quarter of an hour, and root")
    subprocess.run([ROOT / "tools/install-packages", "chroot"], check=True)
    package = package_from_git()
    return package is not None and project_passes_with(package)
