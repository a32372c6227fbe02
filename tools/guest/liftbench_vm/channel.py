"""Messages between the host and the agent. agent/channel.hpp describes each kind."""

import contextlib
import enum
import socket
import struct
import threading

HEADER = struct.Struct("<II")  # Kind, then the size of the payload.


class Kind(enum.IntEnum):
    READY = 0
    WANT_INPUT = 1
    STDOUT = 2
    STDERR = 3
    EXIT = 4
    JOB = 5
    INPUT = 6
    NO_INPUT_YET = 7
    SIGNAL = 8
    RESIZE = 9
    CLOSE_OUTPUT = 10


class GuestLost(Exception):
    """The guest ended or fell silent before it reported an exit code."""


class Channel:
    """Any thread may send; one receives."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._sending = threading.Lock()

    def send(self, kind: Kind, payload: bytes = b"") -> None:
        # The receiver is the one that reports a lost guest.
        with self._sending, contextlib.suppress(OSError):
            self._connection.sendall(HEADER.pack(kind, len(payload)) + payload)

    def receive(self, timeout_s: float | None = None) -> tuple[Kind, bytes]:
        self._connection.settimeout(timeout_s)
        try:
            kind, size = HEADER.unpack(self._read(HEADER.size))
            return Kind(kind), self._read(size)
        except TimeoutError:
            raise GuestLost(f"the guest was silent for {timeout_s} s") from None
        finally:
            self._connection.settimeout(None)

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            try:
                part = self._connection.recv(size - len(data))
            except ConnectionError:
                part = b""
            if not part:
                raise GuestLost("the guest died before the command ended")
            data += part
        return data
