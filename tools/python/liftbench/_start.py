"""The two ways to a run."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ._conversation import Conversation, valid_text
from ._run import Run, Time, time_text
from ._server import Server, find_program
from ._wire import Wire

File = str | os.PathLike[str]

LONGEST_NAME = 250  # characters, of up to four bytes each
LONGEST_RERUN = 2000


class Supervisor(Protocol):
    """A test runner's say in the runs of the test that it is carrying out."""

    def adjust(self, settings: dict[str, Any]) -> None:
        """Changes the arguments of `start`."""

    def watch(self, run: Run) -> None:
        """Is told of each run that has begun."""


supervisors: list[Supervisor] = []  # the last one is in charge


def start(scenario: File | None = None, *, bench: File | None = None,
          dbc: File | Sequence[File] | None = None, building: File | None = None,
          seed: int | None = None, bitrate: int | str | None = None,
          data_bitrate: int | str | None = None, drop: float | None = None,
          matrix: Mapping[str, object] | None = None,
          duration: Time | None = None, realtime: bool = False, ports: Sequence[str] = (),
          encoding: str | None = None, out: File | None = None, name: str = "", rerun: str = "",
          program: File | None = None) -> Run:
    """Starts `liftbench serve` with these options, and returns once the run's clock has started.

    `scenario` is a scenario or passenger file that runs meanwhile, and `matrix` chooses one of its
    combinations. `dbc` is one file or several, in place of `bench`. `name` and `rerun` are for the
    result, and `rerun` is this process's command by default. Raises Error if the run cannot begin.
    In a test, pytest's `--liftbench-` options outrank these arguments.
    """
    __tracebackhide__ = True
    settings: dict[str, Any] = {
        "bench": bench, "building": building, "seed": seed, "bitrate": bitrate, "drop": drop,
        "duration": time_text(duration), "encoding": encoding, "out": out, "program": program,
        "realtime": realtime, "name": name, "rerun": rerun, "dbc": dbc,
        "data-bitrate": data_bitrate}
    if supervisors:
        supervisors[-1].adjust(settings)
    program, realtime, name, rerun = map(settings.pop, ("program", "realtime", "name", "rerun"))
    dbc = settings.pop("dbc") or []
    options = [*settings.items(), *(("port", port) for port in ports),
               *(("dbc", file) for file in ([dbc] if isinstance(dbc, (str, os.PathLike)) else dbc)),
               *(("matrix", f"{variable}={value}") for variable, value in (matrix or {}).items())]
    arguments = [f"--{option}={os.fspath(value) if isinstance(value, os.PathLike) else value}"
                 for option, value in options if value is not None]
    if realtime:
        arguments.append("--realtime")
    if scenario is not None:
        path = os.fspath(scenario)
        arguments.append(f"./{path}" if path.startswith("-") else path)
    server = Server(os.fspath(program or find_program()), arguments)
    try:
        server.await_listening()
        wire = Wire(server.address)
        server.connected()
        return begin(Conversation(wire, server), name, rerun)
    except BaseException:
        server.stop()
        raise


def connect(address: int | File, *, token: str = "", name: str = "", rerun: str = "") -> Run:
    """Starts the run of a `liftbench serve` that listens on this address, as it has printed it.

    That is a path, or a port with `?token=` and its token, which may also be given by itself.
    """
    __tracebackhide__ = True
    place = str(address) if isinstance(address, int) else os.fspath(address)
    if printed := re.fullmatch(r"([0-9.:]+)\?token=(\w*)\s*", place):
        place, token = printed[1], token or printed[2]
    return begin(Conversation(Wire(place), None), name, rerun, token)


def begin(conversation: Conversation, name: str, rerun: str, token: str = "") -> Run:
    __tracebackhide__ = True
    rerun = valid_text(rerun or shlex.join(sys.orig_argv))
    reply = conversation.demand(start={"name": valid_text(name)[:LONGEST_NAME], "token": token,
                                       "rerun": rerun if len(rerun) <= LONGEST_RERUN else ""})
    run = Run(conversation, reply.started.realtime)
    if supervisors:
        supervisors[-1].watch(run)
    return run
