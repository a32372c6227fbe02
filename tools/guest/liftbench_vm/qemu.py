"""Starts the emulated machine, and makes sure that it ends."""

import contextlib
import os
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from .channel import Channel, GuestLost
from .errors import SetupError, require

MEMORY_MB = 1024
CONSOLE_LINES_SHOWN = 25

KERNEL_OPTIONS = (
    "console=ttyS0", "quiet", "panic=-1",
    "noautogroup",  # Otherwise the clock brake's idle priority counts only in its own session.
    "preempt=full",
    "tsc=reliable", "nowatchdog", "no_timer_check",  # These checks assume a steady real CPU.
    "random.trust_cpu=on",  # A counted clock has no jitter to draw entropy from.
    # Each of these saves emulated work.
    "mitigations=off", "init_on_alloc=0", "cryptomgr.notests", "rodata=off",
)


def find() -> str:
    return require("qemu-system-x86_64", "qemu-system-x86")


@contextlib.contextmanager
def boot(emulator: str, image: Path, initramfs: bytes, shares: dict[str, Path],
         host_clock: bool, adapters: bool) -> Iterator[Channel]:
    """Yields the channel to the guest. The files are nameless, so a killed run leaves none."""
    ours, theirs = socket.socketpair()
    with ours, theirs, _memory_file("initramfs") as archive, _memory_file("console") as console:
        archive.write(initramfs)
        archive.flush()
        command = [
            require("setpriv", "util-linux"), "--pdeathsig", "KILL",
            emulator, "-accel", "tcg", "-M", "pc", "-cpu", "Nehalem,+rdrand", "-smp", "1",
            "-m", str(MEMORY_MB), "-nodefaults", "-no-user-config", "-nic", "none",
            "-display", "none", "-no-reboot",
            *([] if host_clock else ["-icount", "shift=0,sleep=off"]),
            "-kernel", str(image), "-initrd", f"/dev/fd/{archive.fileno()}",
            # Skipping ACPI saves work too, but leaves an adapter without its I/O ports.
            "-append", " ".join([*KERNEL_OPTIONS, *([] if adapters else ["pci=noacpi"])]),
            "-chardev", "file,id=console,path=/dev/stdout,append=on", "-serial", "chardev:console",
            *_share("host", Path("/"), writable=False),
            *(word for tag, path in shares.items() for word in _share(tag, path, writable=True)),
            "-chardev", f"socket,id=channel,fd={theirs.fileno()}",
            "-device", "virtio-serial-pci,max_ports=2,ioeventfd=off",
            "-device", "virtserialport,chardev=channel,nr=1",
            *(["-object", "can-bus,id=bus", *2 * ["-device", "kvaser_pci,canbus=bus"]]
              if adapters else []),
        ]
        # In its own session QEMU does not get the terminal's Ctrl-C, which is for the command.
        machine = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=console,
                                   stderr=console, start_new_session=True,
                                   pass_fds=(archive.fileno(), theirs.fileno()))
        try:
            theirs.close()
            yield Channel(ours)
        except GuestLost as lost:
            raise SetupError(_explain(lost, console)) from None
        finally:
            machine.kill()
            machine.wait()


def _memory_file(name: str) -> IO[bytes]:
    return open(os.memfd_create(name), "a+b")


def _share(tag: str, path: Path, writable: bool) -> list[str]:
    escaped = str(path).replace(",", ",,")
    return ["-fsdev", f"local,id={tag},path={escaped},security_model=none,multidevs=remap,"
                      f"readonly={'off' if writable else 'on'}",
            "-device", f"virtio-9p-pci,fsdev={tag},mount_tag={tag}"]


def _explain(lost: GuestLost, console: IO[bytes]) -> str:
    console.seek(0)
    # A panic's cause comes before its stack trace.
    text, _, _ = console.read().decode(errors="replace").partition("Call Trace:")
    lines = text.splitlines()[-CONSOLE_LINES_SHOWN:]
    return "\n  ".join([
        f"{lost}. Check that the host has {MEMORY_MB} MB free and that nothing stops QEMU or "
        "reboots the guest; deleting liftbench's cache folder renews the kernel. The console said:",
        *(lines or ["nothing"])])
