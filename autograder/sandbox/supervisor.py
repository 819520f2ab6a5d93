"""Keep a notebook available for checks: start it, hold it to its limits, restart it if it dies."""

import time
from contextlib import closing, suppress
from typing import Protocol, Self

from msgspec.structs import replace

from ..limits import MB, Limits
from ..results import Outcome, Place, Problem
from . import wire
from .link import Link, Stopped, garbled, over_limit
from .listing import Listing
from .process import Process

SLOW = 0.25  # seconds; a restart runs a statement this slow only if an answer needs it
STALLED = 10  # times the overall limit, on the wall clock: the machine itself is too busy
MAX_PROBLEMS = 100


class Launcher(Protocol):
    @property
    def protections(self) -> tuple[str, ...]: ...

    def start(self, source: str) -> Process:
        """A new process that runs `child.serve`. `source` says only what is worth preloading."""

    def close(self) -> None: ...


class Exhausted(Exception):
    """The submission has used all of its time, or cannot be kept running."""


class Ledger:
    """What all the sandboxes of one submission have used, and which statements to avoid."""

    def __init__(self, limits: Limits) -> None:
        self.seconds = 0.0
        self.deadline = time.monotonic() + STALLED * limits.submission_seconds
        self.skipped: dict[tuple[int, int], Problem] = {}
        self.slow: set[tuple[int, int]] = set()
        self.slept = False
        self.stepwise = False  # many requests at once met a limit, so each must be watched


class Sandbox(Link):
    """Starts on first use. After a check has stopped it, it starts again for the next check."""

    def __init__(
        self, launcher: Launcher, boot: wire.Boot, listing: Listing, ledger: Ledger
    ) -> None:
        self.limits = boot.limits
        self.boot = boot
        self.ledger = ledger
        self.output = ""
        self._launcher = launcher
        self._listing = listing
        self._served: set[str] = set()  # the topics of the latest process
        self._process: Process | None = None
        self._problems: list[Problem] | None = None
        self._charged = self._started = self._slept = self._allowed = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Those of the first full run alone: a later one may follow a hidden check."""
        problems = self.ledger.skipped.values() if self._problems is None else self._problems
        return tuple(problems)[:MAX_PROBLEMS]

    def sibling(self, boot: wire.Boot) -> "Sandbox":
        """Another sandbox for the same notebook, which shares its allowance of time."""
        return Sandbox(self._launcher, boot, self._listing, self.ledger)

    def begin(self) -> None:
        while self._process is None:
            self._start()
        self._served.add(self.topic)
        self._allow(self.limits.check_seconds)

    def restart_if_shared(self) -> bool:
        shared = len(self._served) > 1
        if shared:
            self.close()
        return shared

    def exchange(self, request: bytes) -> bytes:
        if self._process is None:
            raise garbled()
        try:
            self._process.send(request, self._watch)
            return self._process.receive(self._watch)
        except Stopped as stopped:
            raise self.halt(stopped) from None

    def exchange_all(self, requests: list[bytes]) -> list[bytes] | None:
        """Together they get the allowance of one check, so none of them can exceed its own."""
        if self.ledger.stepwise:
            return None
        self.begin()
        slept, request = self.ledger.slept, wire.Request("all", False, 0, "", requests, {})
        with suppress(Stopped, wire.Malformed):
            match wire.read_reply(self.exchange(wire.encode(request))):
                case wire.Answers(replies) if len(replies) == len(requests):
                    return replies
        self.close()
        self.ledger.slept, self.ledger.stepwise = slept, True
        return None

    def cpu_seconds(self) -> float:
        return self._process.cpu_seconds() if self._process else 0.0

    def halt(self, stopped: Stopped) -> Stopped:
        line = self._process.last_line() if self._process and not stopped.place else None
        self.close()
        place = self._listing.place(*line) if line else stopped.place
        return Stopped(stopped.outcome, stopped.reason, place)

    def close(self) -> None:
        if self._process:
            with closing(self._process):
                try:
                    self._charge()
                finally:
                    self._process = None

    def why_undefined(self, name: str) -> tuple[str, Place | None] | None:
        return self._listing.why_undefined(name, self.problems)

    def _start(self) -> None:
        ledger = self.ledger
        boot = replace(self.boot, skip=frozenset(ledger.skipped), slow=frozenset(ledger.slow))
        process = self._process = self._launcher.start("\n".join(boot.cells.values()))
        self._charged = 0.0
        self._served.clear()
        current = None
        try:
            self._allow(self.limits.submission_seconds)
            process.receive(self._watch)
            process.send(wire.encode(boot), self._watch)
            while True:
                reply = wire.read_reply(process.receive(self._watch))
                if current and self._used() > SLOW:
                    ledger.slow.add((current.cell, current.index))
                if not isinstance(reply, wire.Starting):
                    break
                if not _follows(reply, current, boot):
                    raise garbled()
                current = reply
                self._allow(self.limits.statement_seconds)
            if not isinstance(reply, wire.Ready):
                raise over_limit(reply, self.limits) if type(reply) is wire.Exceeded else garbled()
        except (Stopped, wire.Malformed) as error:
            self._skip(current, self.halt(error if isinstance(error, Stopped) else garbled()))
            return
        self.callables = boot.names.intersection(reply.callables)
        if self._problems is None:
            self._problems = [*ledger.skipped.values(), *map(_clipped, reply.problems)]
            self.output = reply.output[: int(self.limits.output_mb * MB)]

    def _skip(self, current: wire.Starting | None, stopped: Stopped) -> None:
        if current is None:  # none of the student's code had run
            raise RuntimeError(f"the sandbox did not start: it {stopped.reason}")
        key = current.cell, current.index
        place = self._listing.place(current.cell, current.line)
        if place is None or key in self.ledger.skipped or len(self.ledger.skipped) >= MAX_PROBLEMS:
            raise Exhausted("its cells could not be run to their end")
        inner = f" (at {stopped.place})" if stopped.place and stopped.place != place else ""
        lost = wire.CELL_LOST if current.index < 0 else "This statement was skipped. "
        self.ledger.skipped[key] = Problem(place, f"{lost}It {stopped.reason}{inner}")

    def _allow(self, seconds: float) -> None:
        assert self._process
        self._started = self._charge()
        self._slept = self._process.asleep
        self._allowed = seconds
        self._check_overall()

    def _charge(self) -> float:
        """Bring the ledger up to date, and return this process's seconds."""
        assert self._process
        seconds = self._process.cpu_seconds() + self._process.asleep
        self.ledger.seconds += seconds - self._charged
        self._charged = seconds
        return seconds

    def _used(self) -> float:
        return self._charge() - self._started

    def _watch(self) -> None:
        assert self._process
        if self._used() > self._allowed:
            asleep = self._process.asleep - self._slept > self._allowed / 2
            self.ledger.slept |= asleep
            doing = "slept or waited" if asleep else "ran"
            reason = f"{doing} for more than {self._allowed:g} s, which is the limit"
            raise Stopped(Outcome.TIME_LIMIT, reason)
        self._check_overall()

    def _check_overall(self) -> None:
        if self.ledger.seconds > self.limits.submission_seconds:
            raise Exhausted(f"it used all of its {self.limits.submission_seconds:g} s")
        if time.monotonic() > self.ledger.deadline:
            raise Exhausted("the machine was too busy to run it")


def _follows(new: wire.Starting, old: wire.Starting | None, boot: wire.Boot) -> bool:
    """Each statement restarts the clock, so a notebook may not invent statements or repeat them."""
    later = old is None or _order(old) < _order(new)
    return later and new.cell in boot.cells and -1 <= new.index <= len(boot.cells[new.cell])


def _order(step: wire.Starting) -> tuple[bool, int, int]:
    """Every cell is parsed before any statement runs."""
    return step.index >= 0, step.cell, step.index


def _clipped(problem: Problem) -> Problem:
    place, size = problem.place, 2 * wire.MAX_TEXT
    return Problem(
        Place(place.origin[:size], place.line, place.source[:size]), problem.message[:size]
    )
