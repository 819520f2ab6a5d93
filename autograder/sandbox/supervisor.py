"""Keep a notebook available for checks: start it, hold it to its limits, restart it if it dies."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress

from msgspec.structs import replace

from ..limits import MB
from ..results import CELL_LOST, MAX_TEXT, Outcome, Place, Problem
from ..source.cell_text import CellText
from . import wire
from .budget import Budget, Exhausted
from .confined import ConfinedLauncher
from .link import Link, Stopped, garbled, over_limit
from .process import NotStarted, Process
from .unconfined import UnconfinedLauncher

SETUP_SECONDS = 5  # to confine itself and write its files
BATCH_SHARE = 1 / 8  # of a case's time, for one that is sent ahead: so a hang is soon given up
HURRY_AFTER = 2  # statements over the time limit
MAX_PROBLEMS = 100
Launcher = ConfinedLauncher | UnconfinedLauncher


class RetryStopped(Exception):
    """The notebook met a limit while it was being set up for a retry."""


class Sandbox(Link, AbstractContextManager):
    """Starts on first use, and again whenever its process is dead or knows too much."""

    def __init__(self, launcher: Launcher, boot: wire.Boot, text: CellText) -> None:
        self.limits = boot.limits
        self.boot = boot
        self.budget = Budget(boot.limits)
        self.output = ""
        self._launcher = launcher
        self._text = text
        self._process: Process | None = None
        self._problems: list[Problem] | None = None
        self._skipped: dict[tuple[int, int], Problem] = {}
        self._timeouts = 0
        self._statement: wire.Starting | None = None  # the one that is running
        self._retry: wire.Retry | None = None
        self._hidden = False
        self._forget()

    def _forget(self) -> None:
        """What the present process has been through."""
        self._cases = 0
        self._has_seen_hidden = False
        self._prepared_for: wire.Retry | None = None
        self._held: set[str] = set()  # the names of which it has been given the reference

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Those of the first full run alone: a later one may follow a hidden check."""
        problems = self._skipped.values() if self._problems is None else self._problems
        return tuple(problems)[:MAX_PROBLEMS]

    @contextmanager
    def retrying(self, retry: wire.Retry, graded: Collection[str]) -> Iterator[None]:
        """Run cases with part of the reference, in a process that never held `graded`."""
        is_dirty = self._prepared_for and self._prepared_for.from_the_top
        if is_dirty or retry.from_the_top or not self._held.isdisjoint(graded):
            self.close()
        self._retry = retry
        try:
            yield
        finally:
            self._retry = None

    def prepare(self, names: Iterable[str], hidden: bool) -> None:
        if new := set(names) - self.boot.names - self.boot.also_asked:
            self.boot = replace(self.boot, also_asked=self.boot.also_asked | new)
            self.close()
        # Outside a retry, students read what the process says of public cases.
        if not self._retry and (self._prepared_for or (self._has_seen_hidden and not hidden)):
            self.close()
        self._hidden = hidden

    def begin(self) -> None:
        self.allow(self.limits.check_seconds)
        self._cases += 1
        self._has_seen_hidden |= self._hidden

    def restart_if_used(self) -> bool:
        used = self._cases > 1
        if used:
            self.close()
        return used

    def exchange(self, request: bytes) -> bytes:
        if self._process is None:
            raise garbled()
        try:
            self._process.send(request, self.budget.watch)
            reply = self._process.receive(self.budget.watch)
            while wire.is_calling(reply) and self.call_back:
                self.budget.watch()
                self._process.send(self.call_back(reply), self.budget.watch)
                reply = self._process.receive(self.budget.watch)
            return reply
        except Stopped as stopped:
            raise self.halt(stopped) from None

    def exchange_all(self, cases: Sequence[Sequence[bytes]]) -> list[list[bytes]]:
        """No limit is judged here: a case that comes near one is left to be run by itself."""
        self.begin()
        self._cases += len(cases)
        process, slept = self._process, self.budget.slept
        assert process
        answered: list[list[bytes]] = []
        with suppress(Stopped, wire.Malformed):
            process.send(wire.encode(wire.Batch(cases)), self.budget.watch)
            while len(answered) < len(cases):
                self.budget.allow(process, self.limits.check_seconds * BATCH_SHARE)
                reply = wire.read_reply(process.receive(self.budget.watch))
                if not isinstance(reply, wire.Answers) or not reply.cases:
                    break
                answered += reply.cases
        if len(answered) != len(cases):
            self.close()
            self.budget.slept = slept
        return answered

    def cpu_seconds(self) -> float:
        return self._process.cpu_seconds() if self._process else 0.0

    def halt(self, stopped: Stopped) -> Stopped:
        line = None
        if self._process and stopped.outcome is Outcome.SCRATCH_LIMIT:
            self._process.require_free_space()
        if self._process and not stopped.place:
            line = self._process.last_line()
        self.close()
        place = self._text.place(*line) if line else stopped.place
        return Stopped(stopped.outcome, stopped.reason, place)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with closing(process):
                self.budget.charge(process)

    def why_undefined(self, name: str) -> tuple[str, Place | None] | None:
        return self._text.why_undefined(name, self.problems)

    def last_set(self, name: str) -> Place | None:
        return self._text.last_set(name)

    def place(self, origin: str, line: int) -> Place | None:
        """With its source from our own copy, so that the sandbox can put no words in it."""
        if origin in self.boot.files:
            lines = self.boot.files[origin].decode(errors="replace").split("\n")
            found = lines[line - 1 : line] if line > 0 else []
            return Place(origin, line, found[0].strip()[:MAX_TEXT]) if found else None
        cell = re.fullmatch(r"cell (\d{1,9})", origin)
        return self._text.place(int(cell[1]), line) if cell else None

    def afresh(self) -> "Sandbox":
        """The same notebook with time of its own. What met a limit here is not run again."""
        other = Sandbox(self._launcher, self.boot, self._text)
        other._skipped, other._timeouts = dict(self._skipped), self._timeouts
        return other

    def allow(self, seconds: float) -> None:
        """For the next requests. It is started first, if it is not running."""
        while self._process is None:
            self._start()
        if self._retry and self._retry != self._prepared_for:
            self._prepared_for = self._retry
            self._held |= self._retry.replaced
            try:
                self._run_cells(self._retry)
            except Stopped as stopped:
                raise RetryStopped from stopped
        self.budget.allow(self._process, seconds)

    def _start(self) -> None:
        self._forget()
        self._process = self._launcher.start()
        if self._retry and self._retry.from_the_top:
            self._prepared_for = self._retry
        boot = replace(self.boot, skip=frozenset(self._skipped), retry=self._prepared_for)
        try:
            ready = self._run_cells(boot)
        except Stopped as stopped:
            if boot.retry:
                raise RetryStopped from stopped
            self._skip(stopped)
            return
        if self._problems is None and not boot.retry:
            self._problems = [*self._skipped.values(), *map(_clipped, ready.problems)]
            self.output = ready.output[: int(self.limits.output_mb * MB)]

    def _run_cells(self, order: wire.Boot | wire.Retry) -> wire.Ready:
        """Each statement that the sandbox announces has its own time."""
        process, watch = self._process, self.budget.watch
        assert process
        self._statement = None
        answers = self._prepared_for.answers.values() if self._prepared_for else ()
        spare_steps = sum(source.count("\n") for source in answers)
        self.budget.allow(process, SETUP_SECONDS)
        try:
            with suppress(Stopped):  # if it has failed already, its reply says why
                process.send(wire.encode(order), watch)
            reply = wire.read_reply(process.receive(watch))
            while isinstance(reply, wire.Starting):
                if reply.cell == wire.REFERENCE_CELL and spare_steps:
                    spare_steps -= 1
                elif _follows(reply, self._statement, self.boot):
                    self._statement = reply
                else:
                    break
                self.budget.allow(process, self.limits.statement_seconds)
                reply = wire.read_reply(process.receive(watch))
        except Stopped as stopped:
            raise self.halt(stopped) from None
        except wire.Malformed:
            raise self.halt(garbled()) from None
        match reply:
            case wire.Ready():
                self.callables = self.boot.names.intersection(reply.callables)
                return reply
            case wire.Exceeded():
                raise self.halt(over_limit(reply, self.limits))
            case wire.Raised([kind], message) if not self._statement:
                raise self.halt(Stopped(Outcome.CRASHED, f"met {kind}: {message}"))
        raise self.halt(garbled())

    def _skip(self, stopped: Stopped) -> None:
        statement = self._statement
        if statement is None:  # none of the student's code had run
            raise NotStarted(f"it {stopped.reason}")
        key = statement.cell, statement.index
        place = self._text.place(statement.cell, statement.line)
        if place is None or key in self._skipped or len(self._skipped) >= MAX_PROBLEMS:
            raise Exhausted("its cells could not be run to their end")
        inner = f" (at {stopped.place})" if stopped.place and stopped.place != place else ""
        lost = CELL_LOST if statement.index < 0 else "This statement was skipped. "
        self._skipped[key] = Problem(place, f"{lost}It {stopped.reason}{inner}")
        if stopped.outcome is Outcome.TIME_LIMIT:
            self._timeouts += 1
            self.boot = replace(self.boot, hurried=self._timeouts >= HURRY_AFTER)


def _follows(new: wire.Starting, old: wire.Starting | None, boot: wire.Boot) -> bool:
    """Each statement restarts the clock, so a notebook may not invent statements or repeat them."""
    later = old is None or _order(old) < _order(new)
    return later and new.cell in boot.cells and -1 <= new.index <= len(boot.cells[new.cell])


def _order(step: wire.Starting) -> tuple[bool, int, int]:
    """Every cell is parsed before any statement runs."""
    return step.index >= 0, step.cell, step.index


def _clipped(problem: Problem) -> Problem:
    place, size = problem.place, 2 * MAX_TEXT
    return Problem(
        Place(place.origin[:size], place.line, place.source[:size]), problem.message[:size]
    )
