"""Builds users' projects."""

import os
import re
import shutil
import subprocess
from pathlib import Path


def call(*command, cwd=None, fails=False, env=None):
    """Both of its streams."""
    done = subprocess.run(list(map(str, command)), cwd=cwd, text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=3000,
                          env=env and {**os.environ, **env})
    assert (done.returncode != 0) == fails, done.stdout
    return done.stdout


def build(project, *options, folder="build"):
    call("cmake", "-S", project, "-B", project / folder, "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON",
         *options)
    call("cmake", "--build", project / folder, "--parallel", 2)
    return project / folder


def built_example(program, name, tmp_path_factory):
    """A copy of an installed example, built as its README says."""
    prefix = Path(program).parents[1]
    folder = shutil.copytree(prefix / "share/liftbench/examples" / name,
                             tmp_path_factory.mktemp(name) / "example")
    build(folder, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    return folder


def ignore_reversals(project):
    """Plants a one-line bug in the door of either language."""
    [source] = project.glob("src/door*.c*")
    text, count = re.subn(r"(reversal\([^)]*\)( const)? \{\n    return )(.*);", r"\1false && (\3);",
                          source.read_text())
    assert count == 1
    source.write_text(text)
