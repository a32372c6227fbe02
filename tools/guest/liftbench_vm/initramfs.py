"""Builds the archive that the guest boots from. It is small, so each run makes its own."""

import os
import shlex
import stat
import struct
from pathlib import Path

from .errors import SetupError, require
from .kernel import Kernel

SCRATCH_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/run")
PT_INTERP = 3


def find_busybox() -> bytes:
    """Returns the contents of a busybox that needs no shared libraries."""
    path = require("busybox", "busybox-static")
    program = Path(path).read_bytes()
    if not _is_static(program):
        raise SetupError(f"{path} is not a static program; "
                         "run: sudo apt-get install busybox-static")
    return program


def build(runner: Path, busybox: bytes, kernel: Kernel, shares: dict[str, Path],
          host_clock: bool) -> bytes:
    """Returns a cpio archive. `runner` is the folder that holds `init` and `agent`."""
    agent = [str(runner / "agent"), *(["--host-clock"] if host_clock else [])]
    plan = [*_mounts(shares), ["hostname", os.uname().nodename], ["set", "--", *agent]]
    program = stat.S_IFREG | 0o755
    members = [
        ("bin", stat.S_IFDIR | 0o755, b""),
        ("bin/busybox", program, busybox),
        ("init", program, (runner / "init").read_bytes()),
        ("plan", program, os.fsencode("\n".join(map(shlex.join, plan)))),
        ("modules", stat.S_IFDIR | 0o755, b""),
        *((f"modules/{module.name}", program, module.read_bytes()) for module in kernel.modules),
        ("TRAILER!!!", 0, b""),
    ]
    return b"".join(_cpio_member(*member) for member in members)


def _mounts(shares: dict[str, Path]) -> list[list[str]]:
    """Returns calls of the functions in `init`, with outer folders before those inside them."""
    scratch = {Path(name).resolve() for name in SCRATCH_FOLDERS}
    temporary = Path(os.environ.get("TMPDIR") or "/tmp").resolve()
    if not any(temporary.is_relative_to(writable) for writable in [*shares.values(), *scratch]):
        scratch.add(temporary)
    mounts = {path: "scratch" for path in scratch if os.path.isdir(path)}
    mounts |= {path: name for name, path in shares.items()}
    mounts |= {Path("/dev"): "devices", Path("/proc"): "processes", Path("/sys"): "system"}
    return [[kind, str(path)] for path, kind in sorted(mounts.items())]


def _is_static(program: bytes) -> bool:
    if not program.startswith(b"\x7fELF\x02"):
        return False
    table, entry_size, entries = struct.unpack_from("<Q14xHH", program, 32)
    return all(struct.unpack_from("<I", program, table + index * entry_size)[0] != PT_INTERP
               for index in range(entries))


def _cpio_member(name: str, mode: int, data: bytes) -> bytes:
    """Encodes the "newc" format of the kernel's early-userspace/buffer-format document."""
    fields = (0, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0)
    header = ("070701" + "".join(f"{field:08x}" for field in fields) + name + "\0").encode()
    return b"".join(part + bytes(-len(part) % 4) for part in (header, data))
