"""The fixture, its marker and its options. pytest finds them by the package's metadata."""

import hashlib
import os
import re
import shlex
import warnings
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, TypeVar

import pytest

from ._errors import BenchWarning, Failed, Invalid
from ._run import Run
from ._start import start, supervisors

__all__ = ["bench", "lift"]

_Hook = TypeVar("_Hook", bound=Callable[..., object])
_hookimpl: Callable[..., Callable[[_Hook], _Hook]] = pytest.hookimpl  # older ones have no types

_RUN = pytest.StashKey[Run]()
_UNREPORTED = pytest.StashKey[list[Run]]()
_FIRMWARE = "liftbench_firmware"
_NETWORK_SOURCES = {"bench", "dbc"}  # either one outranks both
_OPTIONS = {
    "bench": ("NAME|FILE", "virtual, vcan, emulated, or a bench file"),
    "dbc": ("FILE", "simulate this network, in place of a bench; may be repeated"),
    "building": ("NAME|FILE", "course, classic, office, or a building file"),
    "seed": ("N", "of all that is random"),
    "bitrate": ("N", "in bit/s, instead of the bench's or building's"),
    "data-bitrate": ("N", "in bit/s, instead of the bench's; allows CAN FD"),
    "drop": ("PERCENT", "chance of dropping a frame"),
    "duration": ("TIME", "time limit of each run, such as 90s"),
    "out": ("DIR", "write each test's result and recording to a folder there"),
    "program": ("FILE", "the liftbench command"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("liftbench", "liftbench; each option outranks what a test asks for")
    for name, (metavar, text) in _OPTIONS.items():
        group.addoption(f"--liftbench-{name}", metavar=metavar, help=text,
                        action="append" if name == "dbc" else "store")
    group.addoption("--liftbench-realtime", action="store_true", help="follow the wall clock")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "liftbench(scenario=None, **options): the arguments of "
                            "liftbench.start for the fixture `bench` or `lift`")
    config.stash[_UNREPORTED] = list[Run]()


@_hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, None]:
    supervisors.append(_TestRuns(item))
    yield
    supervisors.pop()


@pytest.fixture
def bench(_liftbench_run: Run) -> Run:
    """A run of liftbench, which finishes with the test. Only if it passes can the test."""
    return _liftbench_run


@pytest.fixture
def lift(_liftbench_run: Run) -> Run:
    """The same run as `bench`."""
    return _liftbench_run


# Neither name depends on the other, so a project may have a fixture of its own with either.
@pytest.fixture
def _liftbench_run(request: pytest.FixtureRequest) -> Iterator[Run]:
    __tracebackhide__ = True
    test = request.node
    run = test.stash[_RUN] = start(**_settings(test))
    yield run
    run.close()
    del test.stash[_RUN]


# This follows a test that has returned, so a bad verdict is its failure and no error of tear-down.
@_hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    __tracebackhide__ = True
    try:
        if _RUN in item.stash:
            item.stash[_RUN].finish()
    except (Failed, Invalid) as error:
        raise pytest.fail.Exception(error.result.summary, pytrace=False) from None
    _report_runs(item)


@_hookimpl(trylast=True)
def pytest_runtest_teardown(item: pytest.Item) -> None:
    _report_runs(item)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    tested = {value for reports in terminalreporter.stats.values() for report in reports
              for name, value in getattr(report, "user_properties", ()) if name == _FIRMWARE}
    for firmware in sorted(tested):
        terminalreporter.write_line(f"liftbench firmware: {firmware}")


@_hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item,
                              call: "pytest.CallInfo[None]") -> Generator[None, Any, None]:
    """Ends the run of a test that has raised, and adds its summary to the report."""
    report = (yield).get_result()
    run = item.stash.get(_RUN, None)
    if run is None or run.result is not None or call.excinfo is None:
        return
    if isinstance(call.excinfo.value, (AssertionError, pytest.fail.Exception)):
        run._fail(call.excinfo.value)
    else:
        run.close()
    if run.result is not None:
        report.sections.append(("liftbench", run.result.summary))


class _TestRuns:
    """The runs of one test, whether the fixture starts them or the test itself."""

    def __init__(self, test: pytest.Item) -> None:
        self._test = test
        self._folders_used = 0

    def adjust(self, settings: dict[str, Any]) -> None:
        test = self._test
        # A test's own fixtures may have changed the folder.
        folder = test.config.invocation_params.dir
        _, separator, inner = test.nodeid.partition("::")
        rerun = ["pytest", os.path.relpath(test.path, folder) + separator + inner]
        given = {name: value for name in _OPTIONS
                 if (value := test.config.getoption(f"--liftbench-{name}")) is not None}
        if given.keys() & _NETWORK_SOURCES:
            settings.update(dict.fromkeys(_NETWORK_SOURCES))
        for name, value in given.items():
            rerun += [f"--liftbench-{name}={each}"
                      for each in (value if isinstance(value, list) else [value])]
            if name != "out":
                settings[name] = _located(folder, name, value)
            elif settings[name] is None:  # a test that names a folder will look there
                settings[name] = folder / value / self._next_folder()
        if test.config.getoption("liftbench_realtime"):
            rerun.append("--liftbench-realtime")
            settings["realtime"] = True
        settings["name"] = settings["name"] or test.nodeid
        settings["rerun"] = settings["rerun"] or shlex.join(rerun)

    def watch(self, run: Run) -> None:
        self._test.config.stash[_UNREPORTED].append(run)

    def _next_folder(self) -> str:
        self._folders_used += 1
        suffix = f"-{self._folders_used}" if self._folders_used > 1 else ""
        return _folder_name(self._test.nodeid) + suffix


def _report_runs(test: pytest.Item) -> None:
    """Notes the firmware and issues the warnings of each run that has ended since the last call."""
    runs = test.config.stash[_UNREPORTED]
    results = [run.result for run in runs if run.result is not None]
    runs[:] = [run for run in runs if run.result is None]
    for result in results:
        nodes = result.details.get("firmware", [])
        own = [f"{node['file'] or node['kind']} ({node['node']})"
               for node in nodes if node["kind"] != "reference"]
        if nodes:
            test.user_properties.append((_FIRMWARE, ", ".join(own) or "only the reference"))
    for result in results:
        for text in result.details["warnings"]:
            warnings.warn_explicit(text, BenchWarning, os.fspath(test.path),
                                   (test.location[1] or 0) + 1)


def _settings(test: pytest.Item) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for marker in reversed(list(test.iter_markers("liftbench"))):
        if marker.kwargs.keys() & _NETWORK_SOURCES:
            settings.update(dict.fromkeys(_NETWORK_SOURCES))
        settings.update(_marked(test.path.parent, *marker.args, **marker.kwargs))
    if test.config.getoption("liftbench_out") is not None:
        settings.pop("out", None)
    return settings


def _marked(folder: Path, /, scenario: object = None, **options: object) -> dict[str, object]:
    if scenario is not None:
        options["scenario"] = scenario
    return {name: _located(folder, name, value) for name, value in options.items()}


def _located(folder: Path, name: str, value: object) -> object:
    """A file of that folder, or else what may be a shipped name."""
    if name == "dbc" and isinstance(value, (list, tuple)):
        return [_located(folder, name, each) for each in value]
    names_file = name in ("scenario", "bench", "dbc", "building", "program")
    if names_file and isinstance(value, (str, Path)) and (folder / value).is_file():
        return folder / value
    return value


def _folder_name(test: str) -> str:
    """Readable, and by its hash like no other test's."""
    digest = hashlib.sha256(test.encode(errors="replace")).hexdigest()[:8]
    return re.sub(r"[^A-Za-z0-9_]+", "-", test).strip("-")[-100:] + "-" + digest
