"""Fetches Debian's kernel without root, and keeps the parts that the guest needs."""

import fcntl
import hashlib
import lzma
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .errors import SetupError, require

# Every module that the guest loads. Their dependencies follow, and a new list gets a new cache.
MODULES = ("virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay",
           "can-raw", "can-bcm", "can-isotp", "vcan", "slcan", "kvaser_pci")

META_PACKAGE = "linux-image-amd64"
XZ_MAGIC = b"\xfd7zXZ\x00"
APT_FIX = "check the network, run `sudo apt-get update` and try again"
DEBIAN_FIX = "point apt at Debian 12, whose kernel the guest is made for"


@dataclass(frozen=True)
class Kernel:
    image: Path
    modules: list[Path]  # In loading order.


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "liftbench"


def fetch() -> Kernel:
    """Returns the cached kernel, and downloads it first if there is none."""
    cache = cache_folder()
    entry = cache / f"kernel-{hashlib.sha256(' '.join(MODULES).encode()).hexdigest()[:12]}"
    if not _is_whole(entry):
        try:
            _fill(entry)
        except OSError as error:
            raise SetupError(f"cannot fill the cache {cache}: {error}; set XDG_CACHE_HOME to a "
                             "writable folder with 600 MB free") from error
    return Kernel(entry / "vmlinux", sorted((entry / "modules").iterdir()))


def _is_whole(entry: Path) -> bool:
    return (entry / "vmlinux").is_file() and (entry / "modules").is_dir()


def _fill(entry: Path) -> None:
    """One process at a time builds the entry aside, and publishes it with a rename."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    with open(entry.parent / "kernel.lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _is_whole(entry):
            return
        # If this process is killed, the programs it started hold the lock until they stop writing.
        os.set_inheritable(lock.fileno(), True)
        work = entry.parent / "kernel-partial"
        for stale in (entry, work):
            shutil.rmtree(stale, ignore_errors=True)
        staged = work / "entry"
        staged.mkdir(parents=True)
        try:
            tree = _download(work)
            (vmlinuz,) = tree.glob("boot/vmlinuz-*")
            _unpack_image(vmlinuz, staged / "vmlinux")
            _copy_modules(tree, vmlinuz.name.removeprefix("vmlinuz-"), staged / "modules")
            for file in staged.rglob("*"):
                _flush(file)
            staged.rename(entry)
        finally:
            shutil.rmtree(work, ignore_errors=True)


def _download(work: Path) -> Path:
    """Returns the folder that holds the kernel package's files."""
    depends = _call([require("apt-cache", "apt"), "depends", META_PACKAGE], work, APT_FIX)
    package = re.search(r"Depends: (linux-image-\S+)", depends)
    if package is None:
        raise SetupError(f"apt knows no kernel for {META_PACKAGE}; on Debian for amd64, {APT_FIX}")
    if sys.stderr.isatty():
        print(f"liftbench vm: fetching {package[1]}, once", file=sys.stderr)
    _call([require("apt-get", "apt"), "download", package[1]], work, APT_FIX)
    (archive,) = work.glob("*.deb")
    _call([require("dpkg-deb", "dpkg"), "-x", archive.name, "tree"], work,
          f"make sure that {work.parent} has 600 MB free")
    return work / "tree"


def _unpack_image(vmlinuz: Path, image: Path) -> None:
    """The host unpacks the ELF image seconds sooner than the emulated CPU would."""
    packed = vmlinuz.read_bytes()
    try:
        elf = lzma.LZMADecompressor().decompress(packed[packed.index(XZ_MAGIC):])
    except (ValueError, lzma.LZMAError) as error:
        raise SetupError(f"{vmlinuz.name} holds no xz image; {DEBIAN_FIX}") from error
    image.write_bytes(elf)


def _copy_modules(tree: Path, version: str, folder: Path) -> None:
    _call([require("depmod", "kmod"), "-b", str(tree), version], tree, DEBIAN_FIX)
    listing = _call([require("modprobe", "kmod"), "-C", os.devnull, "-d", str(tree), "-S", version,
                     "-a", "--show-depends", *MODULES], tree, DEBIAN_FIX)
    folder.mkdir()
    files = dict.fromkeys(re.findall(r"^insmod (.*\.ko\S*)", listing, re.MULTILINE))
    for order, file in enumerate(files):
        shutil.copyfile(file, folder / f"{order:02}-{Path(file).name}")


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _call(command: list[str], folder: Path, fix: str) -> str:
    done = subprocess.run(command, cwd=folder, env={**os.environ, "LC_ALL": "C"}, check=False,
                          stdin=subprocess.DEVNULL, capture_output=True, close_fds=False)
    if done.returncode != 0:
        raise SetupError(f"cannot get the guest's kernel; {fix}. `{' '.join(command)}` said:\n"
                         + os.fsdecode(done.stderr).rstrip())
    return os.fsdecode(done.stdout)
