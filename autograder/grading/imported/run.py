"""Run one notebook in one sandbox and its tests in another, and pass the requests between them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from ...checks.actions import Action
from ...checks.attempt import MAX_RUNAWAYS
from ...checks.conversation import Conversation
from ...checks.failure import Failure
from ...course.imported.assignment import Imported
from ...course.imported.model import Sheet, question_id
from ...results import MAX_TEXT, RUNAWAY, Outcome, Place, Problem
from ...sandbox import wire
from ...sandbox.budget import Exhausted
from ...sandbox.link import Stopped, garbled
from ...sandbox.supervisor import MAX_PROBLEMS, Launcher, Sandbox
from ...source.cell_text import CellText
from ...source.text import defined_names
from ...suite import Ruling, Test
from ...work import Work
from .steps import Part, Step, steps_of

MAX_CHECKS_IN_A_CELL = 1000
_SETUP = 10**6  # the number of a cell of our own
_CELLS = "from autograder.sandbox.inside.whole_cells import Cells as _\nset_up = _()"
_JUDGE = "from autograder.checks.judge import Judge as _\nset_up = _({given}, {limits})"


class Mode(NamedTuple):
    """How one test is run."""

    obstacle: str = ""  # why it runs beside the student's code
    objects: frozenset[str] | None = None  # what the solution gave objects for


class _Again(BaseException):
    """Something met a limit, so both sandboxes start again without it."""


class Run:
    def __init__(
        self,
        assignment: Imported,
        launcher: Launcher,
        sheet: Sheet,
        work: Work,
        part: Part,
        modes: dict[Test, Mode],
    ) -> None:
        """Only the tests that have one of `modes` are run."""
        self._assignment, self._launcher = assignment, launcher
        self._given = assignment.given(sheet)
        self._text = CellText(work.cells)
        self._helpers = work.helpers
        self._steps = list(steps_of(sheet, part))
        self._tests = [test for test in sheet.tests if test in modes]
        self.modes = dict(modes)
        self._words = _words_in("\n".join(step.source for step in self._steps))
        self._skipped: dict[int, Problem] = {}  # by the step's position
        self._stopped: dict[Test, Ruling] = {}
        self.rulings: dict[Test, Ruling] = {}
        self.problems: list[Problem] = []
        self.untrusted: set[Test] = set()  # whose messages could hold a hidden test's values
        self.has_untrusted_problems = False
        self.unfinished = ""  # why it did not reach its end
        self.slept = False
        self._student, self._judge = self._sandbox(is_judge=False), self._sandbox(is_judge=True)

    def run(self) -> "Run":
        with self._student, self._judge:
            while not self._finishes():
                self._student.close()
                self._judge.close()
        self.slept = self._student.budget.slept
        return self

    def _finishes(self) -> bool:
        self.rulings, self.problems = dict(self._stopped), []
        self._has_seen_hidden = False
        self._rebound: set[str] = set()
        try:
            done: set[Test] = set()
            for position, step in enumerate(self._steps):
                self._run_cell(position, step)
                for question in self._checked_by(step):
                    asked = [test for test in self._tests if test.question == question]
                    self._run_tests(asked)
                    done.update(asked)
                self._run_tests(test for test in self._tests if test in step.tests)
                done.update(step.tests)
            self._run_tests(test for test in self._tests if test not in done)
        except _Again:
            return False
        except Exhausted as error:
            self.unfinished = str(error)
        return True

    def _sandbox(self, is_judge: bool) -> Sandbox:
        provided, limits = self._assignment.provided_files, self._assignment.limits
        files = {name: provided[name] for name in provided if name.endswith(".py")}
        setup = _CELLS
        if is_judge:
            given = msgspec.msgpack.encode(self._given)
            setup = _JUDGE.format(given=given, limits=msgspec.msgpack.encode(limits))
            # It also waits for the student's side, which is held to the real limits.
            seconds = 2 * limits.check_seconds + 5
            limits = replace(limits, check_seconds=seconds, submission_seconds=10**6)
        else:
            own = {name: source.encode() for name, source in self._helpers.items()}
            handed_in = own.keys() & self._assignment.suite.student_files
            files = own | {name: data for name, data in files.items() if name not in handed_in}
        names = frozenset(["set_up"])
        boot = wire.Boot({_SETUP: setup}, files, names, (), (), 0, limits, is_stepwise=True)
        return Sandbox(self._launcher, boot, self._text)

    def _call(self, sandbox: Sandbox, method: str, *args: object, seconds: float = 0) -> Any:
        """A call of the object that the sandbox has been set up with.

        `seconds` takes the place of a check's limit.
        """
        conversation = Conversation(sandbox, np.random.SeedSequence(0), {}, None, None)
        if seconds:
            sandbox.allow(seconds)
        try:
            return conversation.ask(wire.SET_UP, Action("call", None, method, args))
        finally:
            conversation.close()

    def _run_cell(self, position: int, step: Step) -> None:
        if position in self._skipped:
            self._note(self._skipped[position])
            return
        if not step.source.strip():
            return
        self._rebound.update(defined_names(step.source))
        suite, seconds = self._assignment.suite, self._assignment.limits.statement_seconds
        number = step.number or _SETUP + 1 + position
        arguments = number, step.source, suite.seed, suite.seed_variable
        try:
            self._call(self._student, "run", *arguments, seconds=seconds)
        except Failure as failure:
            problem = self._problem(step, failure)
            if failure.outcome in RUNAWAY:
                self._skipped[position] = problem
                raise _Again from None
            if step.number:
                self._note(problem)

    def _checked_by(self, step: Step) -> Iterator[str]:
        if "check" not in step.source:
            return
        for _ in range(MAX_CHECKS_IN_A_CELL):
            try:
                question = self._call(self._student, "next_checked")
            except Failure:
                raise Exhausted("its cells interfered with the grader") from None
            if type(question) is not str:
                return
            yield question_id(question)

    def _problem(self, step: Step, failure: Failure) -> Problem:
        raised = failure.raised
        places = [raised.place, *raised.callers] if raised else [failure.place]
        own = [place for place in places if place and place.origin == f"cell {step.number}"]
        line = own[-1].line if own else 1
        place = self._text.place(step.number, line) or Place("a given cell", line, "")
        if failure.outcome in RUNAWAY:
            return Problem(place, f"This cell was skipped. {failure.reason}")
        inner = f" (at {failure.place})" if failure.place and failure.place != place else ""
        return Problem(place, failure.reason + inner)

    def _note(self, problem: Problem) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(problem)
            if self._has_seen_hidden:
                self.has_untrusted_problems = True

    def _run_tests(self, tests: Iterable[Test]) -> None:
        for test in tests:
            if test in self._stopped:
                continue
            if sum(other.question == test.question for other in self._stopped) >= MAX_RUNAWAYS:
                self.rulings[test] = Ruling(Outcome.NOT_RUN)
                continue
            if self._has_seen_hidden:
                self.untrusted.add(test)
            ruling = self._ruling(test)
            if ruling.outcome in RUNAWAY:
                self._stopped[test] = ruling
                raise _Again
            # If the solution needed no move, then it is this code that has brought the need about.
            if ruling.obstacle and self.modes[test].objects is None:
                self.modes[test] = Mode(ruling.obstacle)
                raise _Again
            self.rulings[test] = ruling
            if ruling.gave_arguments and test.hidden_from is not None:
                self._has_seen_hidden = True

    def _ruling(self, test: Test) -> Ruling:
        mode, data = self.modes[test], msgspec.msgpack.encode(test)
        try:
            if mode.obstacle:
                return _untrusted(self._call(self._student, "run_beside", data), test)
            self._student.begin()
            # What a hidden part computes must stay out of the student's reach.
            public, hidden = test.split()
            wanted = (self._words & _words_in(public)) - _words_in(hidden)
            rebound = set() if self._given.has_solution else self._rebound
            self._rebound = set()
            said = self._call(self._judge, "run", data, self._relay, mode.objects, rebound, wanted)
            return msgspec.msgpack.decode(said, type=Ruling)
        except Failure as failure:
            if failure.outcome in RUNAWAY or mode.obstacle:
                return Ruling(failure.outcome, reason=failure.reason, place=failure.place)
            raise RuntimeError(f"{test.title} could not be judged: {failure.reason}") from None
        except _StudentStopped as stop:
            stopped = stop.args[0]
            return Ruling(stopped.outcome, reason=f"It {stopped.reason}", place=stopped.place)

    def _relay(self, request: bytes) -> bytes:
        try:
            return self._student.exchange(request)
        except Stopped as stopped:
            raise _StudentStopped(stopped) from None


class _StudentStopped(BaseException):
    """Not an `Exception`, which would be handed to the test."""


def _words_in(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


def _untrusted(data: Any, test: Test) -> Ruling:
    """From the student's own process."""
    try:
        said = msgspec.msgpack.decode(data, type=Ruling)
    except (msgspec.DecodeError, TypeError):
        return Ruling(Outcome.CRASHED, reason=f"It {garbled().reason}")
    is_in_range = said.credit is None or 0 <= said.credit <= test.points
    values = tuple(value[:MAX_TEXT] for value in said.values[:4])
    texts = said.code[:MAX_TEXT], said.reason[:MAX_TEXT], values
    credit = said.credit if is_in_range else 0
    return Ruling(said.outcome, credit, said.line, *texts, is_beside=True, gave_arguments=True)
