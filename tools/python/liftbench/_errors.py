"""What a run can raise."""

from ._values import Result


class Error(Exception):
    """The base of the others. By itself: the run cannot begin, or its server is lost."""


class Refused(Error):
    """The request was bad and had no effect. The run goes on."""


class Unsupported(Refused):
    """This bench cannot carry out the step, and would skip a scenario that had it."""


class Unknown(Error, AssertionError):
    """A `bus.` signal that was read has no fresh frame behind it. Uncaught, it fails the run."""


class BenchWarning(UserWarning):
    """A warning of a run, which the pytest plugin passes on to pytest."""


class _NoPass(Error):
    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return self.result.summary


class Failed(_NoPass, AssertionError):
    """The firmware broke an expectation or a rule. The run is over, and `result` says how."""


class Invalid(_NoPass):
    """The run is over, and its `result` neither blames nor clears the firmware."""
