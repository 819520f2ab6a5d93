"""Meter a submission's time: that of the step in hand, and that of all its sandboxes together."""

import time

from ..limits import Limits
from ..results import Outcome
from .link import Stopped
from .process import Process

STALLED = 10  # times the overall limit, on the wall clock: the machine itself is too busy


class Exhausted(Exception):
    """The submission has used all of its time, or cannot be kept running."""


class Budget:
    def __init__(self, limits: Limits) -> None:
        self.slept = False  # whether something was stopped for sleeping, which staff are told
        self._overall = limits.submission_seconds
        self._deadline = time.monotonic() + STALLED * self._overall
        self._spent = 0.0  # by processes that have ended

    def allow(self, process: Process, seconds: float) -> None:
        """A step starts, and may take `seconds`."""
        self._process, self._allowed = process, seconds
        self._started, self._asleep = process.seconds(), process.asleep
        self._check_overall(self._started)

    def watch(self) -> None:
        now = self._process.seconds()
        if now - self._started > self._allowed:
            asleep = self._process.asleep - self._asleep > self._allowed / 2
            self.slept |= asleep
            doing = "slept or waited" if asleep else "ran"
            reason = f"{doing} for more than {self._allowed:g} s, which is the limit"
            raise Stopped(Outcome.TIME_LIMIT, reason)
        self._check_overall(now)

    def charge(self, ending: Process) -> None:
        self._spent += ending.seconds()

    def _check_overall(self, running: float) -> None:
        if self._spent + running > self._overall:
            raise Exhausted(f"it used all of its {self._overall:g} s")
        if time.monotonic() > self._deadline:
            raise Exhausted("the machine was too busy to run it")
