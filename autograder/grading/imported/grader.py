"""One piece of work to one result, by another tool's tests."""

import traceback
from collections.abc import Iterator

from msgspec.structs import replace

from ...course.imported.answers import find_answers
from ...course.imported.assignment import Imported
from ...course.imported.given import obstacle
from ...course.imported.model import Sheet
from ...course.misfit import blank_notice
from ...course.model import Question
from ...results import (
    DIGITS,
    CheckResult,
    Detail,
    Hint,
    Outcome,
    Problem,
    QuestionResult,
    Result,
    Status,
)
from ...sandbox.supervisor import Launcher
from ...suite import Ruling, Test
from ...work import Work
from ..doubts import SLEPT, wanted_packages
from .run import Mode, Run
from .steps import Part, parts_of
from .symptoms import symptom_of

_ONLY_BESIDE = "the solution passes it only there"
_NOT_HANDED_IN = Ruling(Outcome.MISSING, reason="This notebook was not handed in")


class ImportedGrader:
    def __init__(self, assignment: Imported, launcher: Launcher) -> None:
        self.assignment = assignment
        self.launcher = launcher
        self.modes: dict[Test, Mode] = {}
        self.failed_by_solution: dict[Test, Ruling] = {}
        for sheet in assignment.suite.sheets:
            self.modes |= {
                test: Mode(obstacle(test, assignment.student_modules)) for test in sheet.tests
            }
            if sheet.solved:
                self._learn_from_solution(sheet)

    def _learn_from_solution(self, sheet: Sheet) -> None:
        """Where it gives objects, and which tests only work beside it. No student has a say."""
        work, part = Work(sheet.name, sheet.solved), Part(sheet.solved, sheet.solved_notes)
        outside = self._run(sheet, work, part, self.modes)
        self.modes = outside.modes
        if failed := _failed(outside, sheet):
            all_beside = dict.fromkeys(sheet.tests, Mode(_ONLY_BESIDE))
            beside = _failed(self._run(sheet, work, part, all_beside), sheet)
            # One test that moves may mend those after it, which share its variables.
            while mendable := [t for t in failed if t not in beside and not self.modes[t].obstacle]:
                moved = mendable[:1] if mendable[0].kind == "cell" else mendable
                self.modes |= dict.fromkeys(moved, Mode(_ONLY_BESIDE))
                outside = self._run(sheet, work, part, self.modes)
                failed = _failed(outside, sheet)
            self.failed_by_solution |= failed
        for test, ruling in outside.rulings.items():
            if ruling.passed and not self.modes[test].obstacle:
                self.modes[test] = Mode(objects=ruling.objects)

    def _run(self, sheet: Sheet, work: Work, part: Part, modes: dict[Test, Mode]) -> Run:
        return Run(self.assignment, self.launcher, sheet, work, part, modes).run()

    def grade(self, work: Work, search: bool = True) -> Result:
        try:
            return self._grade(work)
        except Exception:
            return Result(Status.GRADER_ERROR, traceback.format_exc())

    def _grade(self, work: Work) -> Result:
        rulings: dict[Test, Ruling] = {}
        problems: list[Problem] = []
        attention: list[str] = []
        written: dict[str, str] = {}
        parts = parts_of(work)
        for sheet in self.assignment.suite.sheets:
            if (part := parts.get(sheet.name)) is None:
                rulings |= dict.fromkeys(sheet.tests, _NOT_HANDED_IN)
                attention.append(f"{sheet.name} was not handed in, or cannot be read.")
                continue
            run = self._run(sheet, work, part, self.modes)
            self._make_fit_for_student(run, sheet, work, part)
            rulings |= run.rulings
            problems += run.problems
            attention += self._doubts(run)
            written |= find_answers(sheet, part.cells, part.notes)
        questions = self.assignment.questions
        scored = tuple(self._score(q, rulings) for q in questions if not q.written)
        return Result(
            Status.GRADED,
            questions=scored,
            answers={q.id: written.get(q.id) for q in questions if q.written},
            problems=tuple(problems),
            attention=tuple(attention),
            protections=self.launcher.protections,
            misfit=self._misfit(work, scored),
        )

    def _make_fit_for_student(self, run: Run, sheet: Sheet, work: Work, part: Part) -> None:
        """A process that has seen a hidden test may quote it, so messages come from a new one."""
        failed = [t for t in run.untrusted if _is_shown(t, run.rulings.get(t))]
        if not failed and not run.has_untrusted_problems:
            return
        public = {test: _public_part(test) for test in sheet.tests if test.hidden_from != 1}
        modes = {public[test]: run.modes[test] for test in public}
        again = self._run(replace(sheet, tests=tuple(public.values())), work, part, modes)
        run.problems = again.problems
        for test in failed:
            own, clean = run.rulings[test], again.rulings.get(public[test])
            is_alike = clean and clean.outcome is own.outcome
            run.rulings[test] = clean if clean and is_alike else Ruling(own.outcome, line=own.line)

    def _doubts(self, run: Run) -> Iterator[str]:
        failed = [test for test, ruling in run.rulings.items() if not ruling.passed]
        if run.unfinished:
            yield f"Some questions have no score, because {run.unfinished}."
        if run.slept:
            yield SLEPT
        if failed:
            reasons = [*(run.rulings[t].reason for t in failed), *(p.message for p in run.problems)]
            yield from wanted_packages(reasons)
        if unfair := sorted({t.question for t in failed if t in self.failed_by_solution}):
            yield f"The solution fails a test of {', '.join(unfair)} too. See `autograder verify`."
        for test, mode in run.modes.items():
            if mode != self.modes[test]:
                yield f"{test.title} ran beside this notebook's code, because {mode.obstacle}."
        for test in failed:
            if why := run.rulings[test].obstacle:
                yield f"{test.title} failed, because {why}."

    def _score(self, question: Question, rulings: dict[Test, Ruling]) -> QuestionResult:
        tests = [test for test in self.modes if test.question == question.id]
        if not all(test in rulings for test in tests):
            return QuestionResult(question.id, question.points, None, ())
        is_forfeit = question.id in self.assignment.suite.all_or_nothing and not all(
            rulings[test].passed for test in tests
        )
        checks = tuple(self._check(test, rulings[test], is_forfeit) for test in tests)
        earned = sum(_earned(test, rulings[test]) for test in tests if not is_forfeit)
        advice = [t.advice for t in tests if t.advice and _is_shown(t, rulings[t])]
        hint = Hint("advice", advice[0][:80], advice[0]) if advice else None
        result = QuestionResult(question.id, question.points, round(earned, DIGITS), checks, hint)
        return replace(result, symptom=symptom_of([rulings[test] for test in tests]))

    def _check(self, test: Test, ruling: Ruling, is_forfeit: bool) -> CheckResult:
        earned = 0 if is_forfeit else _earned(test, ruling)
        outcome, detail = ruling.outcome, None
        if ruling.passed and _earned(test, ruling) < test.points:
            outcome, detail = Outcome.WRONG_VALUE, Detail("", "The test gave part of its points")
        elif ruling.reason:
            detail = Detail(ruling.code, ruling.reason, ruling.place, values=ruling.values)
        is_hidden = test.hidden_from is not None and not _is_shown(test, ruling)
        points = round(test.points, DIGITS), round(earned, DIGITS)
        return CheckResult(test.title, is_hidden, *points, outcome, detail)

    def _misfit(self, work: Work, scored: tuple[QuestionResult, ...]) -> str:
        if any(question.earned for question in scored) and all(q.passed for q in scored):
            return ""
        handed_out = {cell.source.strip() for cell in self.assignment.template}
        if handed_out and {cell.source.strip() for cell in work.cells} <= {"", *handed_out}:
            return blank_notice(work)
        outcomes = [check.outcome for question in scored for check in question.checks]
        if outcomes and set(outcomes) == {Outcome.MISSING}:
            return (
                f"{work.filename} defines nothing that this assignment's tests ask for. It may be "
                "blank, or another assignment's notebook."
            )
        return ""


def _failed(run: Run, sheet: Sheet) -> dict[Test, Ruling]:
    rulings = {test: run.rulings.get(test, Ruling(Outcome.NOT_RUN)) for test in sheet.tests}
    return {test: ruling for test, ruling in rulings.items() if not ruling.passed}


def _earned(test: Test, ruling: Ruling) -> float:
    if not ruling.passed:
        return 0
    return test.points if ruling.credit is None else ruling.credit


def _is_shown(test: Test, ruling: Ruling | None) -> bool:
    """Whether it failed at a line that the student has."""
    if ruling is None or ruling.passed:
        return False
    if test.hidden_from is None:
        return True
    return 0 < ruling.line < test.hidden_from and not ruling.is_beside


def _public_part(test: Test) -> Test:
    return replace(test, source=test.split()[0], hidden_from=None)
