"""Faults of the machine, as opposed to failures of the user's command."""

import os
import shutil


class SetupError(Exception):
    """The guest cannot run. The text gives the cause and the fix."""


def require(program: str, package: str) -> str:
    """Returns the path of a program, which may be in an sbin folder that PATH leaves out."""
    path = shutil.which(program, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin"]))
    if path is None:
        raise SetupError(f"{program} is not installed; run: sudo apt-get install {package}")
    return path
