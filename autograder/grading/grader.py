"""One piece of work to one result."""

import hashlib
import traceback
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from ..checks.attempt import Attempt
from ..checks.blame import to_fix_first, waits_for
from ..checks.exercise import Exercise, asked_by, fetch_ahead
from ..checks.symptoms import symptom_of
from ..course.assignment import Assignment
from ..course.misfit import misfit
from ..course.written import find_answers
from ..hints.explain import is_worth_a_search, quick_hint, searched_hint
from ..results import Hint, Place, Problem, QuestionResult, Result, Status
from ..sandbox.boot import sandbox_for
from ..sandbox.budget import Exhausted
from ..sandbox.supervisor import Launcher, Sandbox
from ..work import Work
from .doubts import doubts
from .retry import Retrier

_ABSENT = "This file was not handed in, so the blank one was used."


class _Puzzle(NamedTuple):
    position: int  # of its question
    failed: Attempt
    retrier: Retrier | None  # if it is the retry's failure that cost the points


class WorkGrader:
    def __init__(
        self, assignment: Assignment, exercises: Sequence[Exercise], launcher: Launcher
    ) -> None:
        self.assignment = assignment
        self.exercises = exercises
        self.launcher = launcher
        self._rules = assignment.rules  # worked out once, before any worker is forked

    @cached_property
    def asked(self) -> str:
        """A hash of the questions, and of the names by which their checks reach a notebook."""
        questions = [(e.question.id, e.question.points, e.question.names) for e in self.exercises]
        roots = [(sorted(each.roots), sorted(each.asked)) for each in self.exercises]
        return hashlib.sha256(repr((questions, roots)).encode()).hexdigest()[:16]

    def grade(self, work: Work, search: bool = True) -> Result:
        """Without `search`, only the hints that take no time are given."""
        try:
            return self._grade(work, search)
        except Exception:
            return Result(Status.GRADER_ERROR, traceback.format_exc())

    def _grade(self, work: Work, search: bool) -> Result:
        assignment = self.assignment
        attempts = [Attempt(exercise) for exercise in self.exercises]
        questions: list[QuestionResult] = []
        attention = []
        puzzles: list[_Puzzle] = []
        sandbox = sandbox_for(self.launcher, work, self._rules, assignment.provided_files)
        with sandbox:
            try:
                _run_own_code(attempts, sandbox)
                for question in self._finish(attempts, sandbox, puzzles):
                    questions.append(question)  # one by one, so that what is finished is kept
            except Exhausted as error:
                questions += map(_unfinished, attempts[len(questions) :])
                unscored = sum(question.earned is None for question in questions)
                attention.append(f"{unscored} questions have no score, because {error}.")
        attention += doubts(attempts, questions, sandbox, assignment.name)
        absent = [name for name in self._rules.answer_files if name not in work.helpers]
        attention += [f"{name} was not handed in." for name in absent]
        for puzzle in puzzles if search else ():
            if hint := self._search(puzzle, sandbox):
                solved = questions[puzzle.position]
                questions[puzzle.position] = replace(solved, hint=hint, fix_first=())
        written = [question.id for question in assignment.questions if question.written]
        answers = find_answers(work.cells, written, assignment.openings)
        has_errors = bool(sandbox.problems)
        return Result(
            Status.GRADED,
            questions=tuple(questions),
            answers=answers,
            problems=(
                *(Problem(Place(name, 1, ""), _ABSENT) for name in absent),
                *sandbox.problems,
            ),
            attention=tuple(attention),
            protections=self.launcher.protections,
            output=sandbox.output,
            unexplained=bool(puzzles) and not search,
            asked=self.asked,
            misfit=misfit(
                work,
                assignment.expected,
                assignment.questions,
                questions,
                answers,
                has_errors=has_errors,
            ),
        )

    def _finish(
        self, attempts: Sequence[Attempt], sandbox: Sandbox, puzzles: list[_Puzzle]
    ) -> Iterator[QuestionResult]:
        """Adds to `puzzles` each failure that is worth a search for its cause."""
        for position, attempt in enumerate(attempts):
            earlier, retrier = attempts[:position], None
            others_failed = any(other.faults for other in earlier)
            if attempt.unpassed and others_failed:
                retrier = Retrier(attempt, earlier, sandbox, self.assignment)
                retrier.run()
            attempt.run(sandbox, attempt.unpassed)  # those that had to wait
            if not attempt.unpassed:
                yield attempt.result(None)
                continue
            fix_first = []
            if others_failed:
                fix_first = to_fix_first(earlier, sandbox.uses(attempt.exercise.roots))
            # After a retry that changed anything, the student's own outputs show the earlier bug.
            if retrier and retrier.last and (attempt.rescued or attempt.retried):
                hint, puzzle = retrier.last.known_hint(), _Puzzle(position, retrier.last, retrier)
            else:
                hint, puzzle = quick_hint(attempt), _Puzzle(position, attempt, None)
            shared = self.assignment.layout.shared
            shares_a_fault = any(shared(a.question.id, attempt.question.id) for a in fix_first)
            if not hint and not shares_a_fault and is_worth_a_search(puzzle.failed):
                puzzles.append(puzzle)
            if not hint and shares_a_fault:
                hint = None if puzzle.retrier else attempt.likely_hint()
            result = attempt.result(hint, [] if hint else fix_first)
            if hint or not shares_a_fault:
                result = replace(result, symptom=symptom_of(puzzle.failed.verdicts))
            yield result

    def _search(self, puzzle: _Puzzle, graded_in: Sandbox) -> Hint | None:
        """In a sandbox of its own, after the scores are settled, so it can change none of them."""
        with graded_in.afresh() as sandbox:
            if puzzle.retrier is None:
                return searched_hint(puzzle.failed, sandbox, self.exercises)
            with puzzle.retrier.retrying(sandbox):
                return searched_hint(puzzle.failed, sandbox, self.exercises, quoting=False)


def _run_own_code(attempts: Sequence[Attempt], sandbox: Sandbox) -> None:
    """Public cases go first: students read their messages, which could echo a hidden input."""
    asked = asked_by(attempt.exercise for attempt in attempts)
    for hidden in (False, True):
        cases = {a: a.exercise.hidden if hidden else a.exercise.public for a in attempts}
        sandbox.prepare(asked, hidden)
        fetched = None
        if not any(attempt.runaways for attempt in attempts):
            recordings = (a.exercise.recording(case) for a in attempts for case in cases[a])
            fetched = fetch_ahead(sandbox, recordings)
        for position, attempt in enumerate(attempts):
            if not waits_for(attempt, attempts[:position], sandbox):
                attempt.run(sandbox, cases[attempt], fetched)


def _unfinished(attempt: Attempt) -> QuestionResult:
    if attempt.unpassed:
        return QuestionResult(attempt.question.id, attempt.question.points, None, ())
    return attempt.result(None)
