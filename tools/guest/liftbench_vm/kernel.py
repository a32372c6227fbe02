"""Fetches the distribution's kernel without root, and keeps the parts that the guest needs."""

import fcntl
import hashlib
import lzma
import os
import re
import shutil
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .errors import SetupError, require

# Every module that the guest loads. Their dependencies follow, and a new list gets a new cache.
MODULES = ("virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay",
           "can-raw", "can-bcm", "can-isotp", "vcan", "slcan", "kvaser_pci")

META_PACKAGES = ("linux-image-amd64", "linux-image-generic")  # Debian's, and Ubuntu's.
XZ_MAGIC = b"\xfd7zXZ\x00"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
APT_FIX = "check the network, run `sudo apt-get update` and try again"
DEBIAN_FIX = "point apt at Debian 12 or 13, whose kernels the guest is made for"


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
    """Returns the folder that holds the files of the kernel's packages."""
    apt_cache = require("apt-cache", "apt")
    depends = _call([apt_cache, "depends", *META_PACKAGES], work, APT_FIX)
    found = re.search(r"Depends: linux-image-(\d\S+)", depends)
    if found is None:
        raise SetupError(f"apt knows no kernel for {' or '.join(META_PACKAGES)}; on Debian for "
                         f"amd64, {APT_FIX}")
    if sys.stderr.isatty():
        print(f"liftbench vm: fetching linux-image-{found[1]}, once", file=sys.stderr)

    # Some distributions keep the modules in packages of their own.
    known = _call([apt_cache, "pkgnames", "linux-"], work, APT_FIX).split()
    parts = [f"linux-{part}-{found[1]}" for part in ("image", "binary", "modules", "modules-extra")]
    packages = [parts[0], *(name for name in parts[1:] if name in known)]
    _call([require("apt-get", "apt"), "download", *packages], work, APT_FIX)
    for archive in work.glob("*.deb"):
        _call([require("dpkg-deb", "dpkg"), "-x", archive.name, "tree"], work,
              f"make sure that {work.parent} has 600 MB free")

    # The modules are below one of these, and kmod may look below the other.
    tree = work / "tree"
    places = [tree / "lib/modules", tree / "usr/lib/modules"]
    present, absent = sorted(places, key=lambda place: not place.is_dir())
    if not absent.exists():
        absent.parent.mkdir(parents=True, exist_ok=True)
        absent.symlink_to(present)
    return tree


def _unpacked(data: bytes, name: str) -> bytes:
    """The ELF file that `data` is, or that it holds packed with xz or zstd."""
    if data.startswith(XZ_MAGIC):
        data = lzma.decompress(data)
    elif data.startswith(ZSTD_MAGIC):
        data = subprocess.run([require("zstd", "zstd"), "--decompress", "--stdout"], input=data,
                              stdout=subprocess.PIPE, check=False).stdout
    if not data.startswith(b"\x7fELF"):
        raise SetupError(f"{name} is packed with neither xz nor zstd; {DEBIAN_FIX}")
    return data


def _unpack_image(vmlinuz: Path, image: Path) -> None:
    """The host unpacks the ELF image seconds sooner than the emulated CPU would.

    The kernel's x86 boot protocol gives setup_sects, payload_offset and payload_length. The
    payload's last four bytes are its unpacked size.
    """
    packed = vmlinuz.read_bytes()
    offset, length = struct.unpack_from("<II", packed, 0x248)
    start = 512 * (packed[0x1F1] + 1) + offset
    image.write_bytes(_unpacked(packed[start:start + length - 4], vmlinuz.name))


def _copy_modules(tree: Path, version: str, folder: Path) -> None:
    _call([require("depmod", "kmod"), "-b", str(tree), version], tree, DEBIAN_FIX)
    listing = _call([require("modprobe", "kmod"), "-C", os.devnull, "-d", str(tree), "-S", version,
                     "-a", "--show-depends", *MODULES], tree, DEBIAN_FIX)
    folder.mkdir()
    files = dict.fromkeys(re.findall(r"^insmod (.*\.ko\S*)", listing, re.MULTILINE))
    for order, file in enumerate(files):
        name = Path(file).name.partition(".")[0]
        (folder / f"{order:02}-{name}.ko").write_bytes(_unpacked(Path(file).read_bytes(), name))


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
