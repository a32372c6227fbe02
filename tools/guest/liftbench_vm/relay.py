"""Stands in for the command on the host: its streams, terminal, signals and exit code."""

import contextlib
import errno
import fcntl
import os
import select
import signal
import termios
import threading
import time
import tty
from collections.abc import Iterator
from pathlib import Path

from .channel import Channel, Kind
from .errors import SetupError

UNDER_NOHUP = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
FORWARDED_SIGNALS = (signal.SIGINT, signal.SIGTERM, *([] if UNDER_NOHUP else [signal.SIGHUP]))
BOOT_TIMEOUT_S = 600
INPUT_CHUNK = 65536
STDIN, STDOUT, STDERR = 0, 1, 2


def run(channel: Channel, command: list[str], folder: Path) -> int:
    """Waits for the guest to boot, runs the command in it and returns the exit code."""
    channel.receive(BOOT_TIMEOUT_S)
    terminal = _owns_terminal()
    signals = {*FORWARDED_SIGNALS, *([signal.SIGWINCH] if terminal else [])}
    # With SIGTTIN blocked, a background run finds the terminal empty instead of being stopped.
    signal.pthread_sigmask(signal.SIG_BLOCK, {*signals, signal.SIGTTIN})
    with _raw_terminal() if terminal else contextlib.nullcontext():
        channel.send(Kind.JOB, _job(command, folder, terminal))
        wanted = threading.Semaphore(0)
        threading.Thread(target=_forward_input, args=(channel, wanted), daemon=True).start()
        threading.Thread(target=_forward_signals, args=(channel, signals), daemon=True).start()
        while True:
            kind, payload = channel.receive()
            if kind is Kind.EXIT:
                return payload[0]
            if kind is Kind.WANT_INPUT:
                wanted.release()
            else:
                _write_output(channel, STDOUT if kind is Kind.STDOUT else STDERR, payload)


def _job(command: list[str], folder: Path, terminal: bool) -> bytes:
    """Encodes what agent/job.cpp reads."""
    umask = os.umask(0)
    os.umask(umask)
    columns, rows = os.get_terminal_size(STDIN) if terminal else (0, 0)
    fields = [time.time_ns(), umask, int(terminal), rows, columns, folder, len(command), *command]
    # Python adds LC_CTYPE to os.environ in some locales; this is the caller's own environment.
    environment = Path("/proc/self/environ").read_bytes()
    return b"".join(os.fsencode(str(field)) + b"\0" for field in fields) + environment


def _owns_terminal() -> bool:
    try:
        return all(os.tcgetpgrp(stream) == os.getpgrp() for stream in (STDIN, STDOUT, STDERR))
    except OSError:
        return False


@contextlib.contextmanager
def _raw_terminal() -> Iterator[None]:
    """Leaves echo, line editing and Ctrl-C to the guest's terminal."""
    settings = termios.tcgetattr(STDIN)
    tty.setraw(STDIN, termios.TCSADRAIN)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):  # The terminal may have hung up.
            termios.tcsetattr(STDIN, termios.TCSADRAIN, settings)


def _forward_input(channel: Channel, wanted: threading.Semaphore) -> None:
    while wanted.acquire():
        try:
            if not select.select([STDIN], [], [], 0)[0]:
                channel.send(Kind.NO_INPUT_YET)
                select.select([STDIN], [], [])
            data = os.read(STDIN, INPUT_CHUNK)
        except OSError:
            data = b""
        channel.send(Kind.INPUT, data)


def _forward_signals(channel: Channel, signals: set[signal.Signals]) -> None:
    while True:
        number = signal.sigwait(signals)
        if number == signal.SIGWINCH:
            channel.send(Kind.RESIZE, fcntl.ioctl(STDIN, termios.TIOCGWINSZ, bytes(8)))
        else:
            channel.send(Kind.SIGNAL, bytes([number]))


def _write_output(channel: Channel, stream: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(stream, data):]
        except BlockingIOError:
            select.select([], [stream], [])
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):
                raise SetupError(f"cannot write the command's output: {error.strerror}") from error
            channel.send(Kind.CLOSE_OUTPUT, bytes([stream]))  # The reader or terminal has gone.
            return
