"""`liftbench vm`, as a user runs it. LIFTBENCH is the path of the program. Boots three guests."""

import json
import os
import pty
import random
import select
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from processes import eventually

VM = [os.path.abspath(os.environ["LIFTBENCH"]), "vm"]
HANG_S = 900  # Only ends a run that hangs.

ARGUMENTS = ["two words", "", "it's \"so\"", "a\nb", "$HOME `id` \\ *", "--", "--host-clock",
             os.fsdecode(b"\xff\xfe")]
INPUT = random.Random(1).randbytes(1_500_000)

# Runs in the guest, and leaves what it saw in the current folder.
SURVEY = r"""
import json, os, socket, subprocess, sys, time
from pathlib import Path

def status(script):
    return subprocess.run(["sh", "-c", script], stderr=subprocess.DEVNULL).returncode

def loop_back(interface):
    sender, receiver = (socket.socket(socket.AF_CAN, socket.SOCK_RAW, socket.CAN_RAW) for _ in "12")
    sender.bind((interface,))
    receiver.bind((interface,))
    sender.send(b"\x23\x01\0\0\x02\0\0\0hi".ljust(16, b"\0"))
    return receiver.recv(16)[8:10].decode()

data = sys.stdin.buffer.read()
sys.stdout.buffer.write(data)
sys.stderr.buffer.write(data[::-1])
Path("copy").write_bytes(data)

# With no timer of ours pending, an unbraked clock skips ahead at every wait for the host.
start = time.monotonic()
for number in range(100):
    Path(f"file-{number}").write_text("x")
file_seconds = time.monotonic() - start

seen = {
    "arguments": sys.argv[1:],
    "environment": dict(os.environ),
    "folder": os.getcwd(),
    "user": os.getuid(),
    "elsewhere": Path(os.environ["ELSEWHERE"]).read_text(),
    "scratch": status('echo new >"$ELSEWHERE" && echo new >/dev/shm/new'),
    "system": status("test -w /usr"),
    "link": status("/bin/ip link add dev extra type vcan && /bin/ip link set extra up"),
    "frames": [loop_back(interface) for interface in ("vcan0", "vcan1", "extra")],
    "schedstat": Path("/proc/self/schedstat").read_text().split(),
    "file_seconds": file_seconds,
}
Path("seen.json").write_text(json.dumps(seen))
subprocess.Popen(["sh", "-c", "trap 'echo flushed >leftover; exit' TERM; sleep inf & wait"])
subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep inf"])
sys.exit(7)
"""


@dataclass(frozen=True)
class Survey:
    process: "subprocess.CompletedProcess[bytes]"
    folder: Path
    elsewhere: Path
    seen: dict[str, Any]


@pytest.fixture(scope="module", name="survey")
def run_survey(tmp_path_factory: pytest.TempPathFactory) -> Survey:
    folder = tmp_path_factory.mktemp("work") / "it's a, b"
    folder.mkdir()
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "a.pass"
    elsewhere.write_text("from the host")
    process = subprocess.run(
        [*VM, "--", "/usr/bin/python3", "-c", SURVEY, *ARGUMENTS], input=INPUT, cwd=folder,
        env={**os.environ, "ELSEWHERE": str(elsewhere), "ODD": "a=b\n$c"},
        capture_output=True, timeout=HANG_S, check=False)
    assert (folder / "seen.json").exists(), process.stderr[-2000:]
    return Survey(process, folder, elsewhere, json.loads((folder / "seen.json").read_text()))


def test_arguments_arrive_verbatim(survey: Survey) -> None:
    assert survey.seen["arguments"] == ARGUMENTS


def test_streams_are_exact_and_apart(survey: Survey) -> None:
    assert survey.process.stdout == INPUT
    assert survey.process.stderr == INPUT[::-1]


def test_exit_code_is_the_commands(survey: Survey) -> None:
    assert survey.process.returncode == 7


def test_environment_carries_over(survey: Survey) -> None:
    environment = survey.seen["environment"]
    assert environment["ODD"] == "a=b\n$c"
    assert environment.get("HOME") == os.environ.get("HOME")
    assert environment["PATH"] == f"{environment['LIFTBENCH_PREFIX']}/bin:{os.environ['PATH']}"


def test_current_folder_is_shared(survey: Survey) -> None:
    assert survey.seen["folder"] == str(survey.folder)
    assert (survey.folder / "copy").read_bytes() == INPUT


def test_other_host_files_are_readable_and_stay_unchanged(survey: Survey) -> None:
    assert survey.seen["elsewhere"] == "from the host"
    assert survey.seen["scratch"] == 0
    assert survey.elsewhere.read_text() == "from the host"
    assert survey.seen["system"] == 1


def test_root_has_working_vcan_and_can_add_more(survey: Survey) -> None:
    assert survey.seen["user"] == 0
    assert survey.seen["link"] == 0
    assert survey.seen["frames"] == ["hi"] * 3


def test_scheduler_statistics_count(survey: Survey) -> None:
    run_ns, _wait_ns, turns = map(int, survey.seen["schedstat"])
    assert run_ns > 0 and turns > 0


def test_waiting_for_files_costs_little_guest_time(survey: Survey) -> None:
    # The guest's clock counts instructions, so this does not depend on the host's speed.
    assert survey.seen["file_seconds"] < 0.5


def test_leftover_processes_are_asked_to_end(survey: Survey) -> None:
    assert (survey.folder / "leftover").read_text() == "flushed\n"


def read_until(descriptor: int, expected: bytes) -> None:
    seen = b""
    while expected not in seen:
        assert select.select([descriptor], [], [], HANG_S)[0], seen
        part = os.read(descriptor, 4096)
        assert part, seen
        seen += part


def emulators_in(folder: Path) -> Iterator[Path]:
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "comm").read_text().startswith("qemu") and \
                    (process / "cwd").samefile(folder):
                yield process
        except OSError:
            continue  # It has ended, or is another user's.


def test_signals_reach_the_command_and_give_the_exit_code(tmp_path: Path) -> None:
    script = "trap 'echo interrupted' INT; cat; echo ready; while :; do sleep 1 & wait; done"
    with subprocess.Popen([*VM, "--host-clock", "--", "sh", "-c", script], cwd=tmp_path,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout is not None
            read_until(process.stdout.fileno(), b"ready\n")
            process.send_signal(signal.SIGINT)
            read_until(process.stdout.fileno(), b"interrupted\n")
            process.terminate()
            assert process.wait(HANG_S) == 128 + signal.SIGTERM
        finally:
            process.kill()
    assert not list(emulators_in(tmp_path))


def test_shell_is_interactive_and_qemu_dies_with_the_runner(tmp_path: Path) -> None:
    terminal, device = pty.openpty()
    with subprocess.Popen(["setsid", "--ctty", *VM], cwd=tmp_path, stdin=device, stdout=device,
                          stderr=device, env={**os.environ, "SHELL": "/bin/sh", "PS1": "guest> "},
                          ) as process:
        os.close(device)
        try:
            read_until(terminal, b"guest> ")
            os.write(terminal, b"sh -c 'echo on $(tty); exec sleep inf'\r")
            read_until(terminal, b"on /dev/pts/0")
            os.write(terminal, b"\x03")
            read_until(terminal, b"guest> ")
            os.write(terminal, b"echo status $?\r")
            read_until(terminal, b"status 130")
            assert list(emulators_in(tmp_path))
        finally:
            process.kill()
    os.close(terminal)
    eventually(lambda: not list(emulators_in(tmp_path)), HANG_S)


def setup_fault(arguments: list[str], **environment: str) -> str:
    process = subprocess.run([*VM, *arguments], env={**os.environ, **environment}, text=True,
                             stdin=subprocess.DEVNULL, capture_output=True, timeout=HANG_S,
                             check=False)
    assert (process.returncode, process.stdout) == (2, "")
    return process.stderr


def path_with(folder: Path, program: str, script: str) -> str:
    """Returns a PATH on which `program` is that shell script."""
    (folder / program).write_text(f"#!/bin/sh\n{script}\n")
    (folder / program).chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def test_unknown_option_is_refused() -> None:
    assert "--fast" in setup_fault(["--fast", "--", "true"])


def test_missing_qemu_names_its_package(tmp_path: Path) -> None:
    assert "install qemu-system-x86" in setup_fault(["--", "true"], PATH=str(tmp_path))


def test_wrong_busybox_names_its_package(tmp_path: Path) -> None:
    (tmp_path / "busybox").symlink_to("/bin/sh")
    message = setup_fault(["--", "true"], PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert "install busybox-static" in message


def test_failed_download_gives_the_cause_and_leaves_no_kernel(tmp_path: Path) -> None:
    (tmp_path / "liftbench/kernel-partial/entry").mkdir(parents=True)  # An interrupted run's.
    message = setup_fault(["--", "true"], XDG_CACHE_HOME=str(tmp_path),
                          PATH=path_with(tmp_path, "apt-cache", "echo no lists >&2; exit 100"))
    assert "no lists" in message and "apt-get update" in message
    assert not list(tmp_path.glob("liftbench/kernel-*"))


def test_dead_guest_shows_its_last_words(tmp_path: Path) -> None:
    path = path_with(tmp_path, "qemu-system-x86_64", "echo out of memory >&2; exit 1")
    message = setup_fault(["--", "true"], PATH=path)
    assert "the guest died" in message and "out of memory" in message
