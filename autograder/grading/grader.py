"""One piece of work to one result."""

import traceback
from collections.abc import Iterator, Sequence

from ..checks.attempt import Attempt
from ..checks.blame import culprits, waits_for
from ..checks.exercise import Exercise, asked_by, fetch_ahead
from ..course.assignment import Assignment
from ..course.misfit import misfit
from ..course.written import find_answers, openings
from ..results import QuestionResult, Result, Status
from ..sandbox.boot import sandbox_for
from ..sandbox.budget import Exhausted
from ..sandbox.supervisor import Launcher, Sandbox
from ..work import Work
from .retry import Retrier

_HURRIED = (
    "Two of its statements ran out of time, so others that might have changed an answer were "
    "left out."
)


class WorkGrader:
    def __init__(
        self, assignment: Assignment, exercises: Sequence[Exercise], launcher: Launcher
    ) -> None:
        self.assignment = assignment
        self.exercises = exercises
        self.launcher = launcher
        self._rules = assignment.rules  # worked out once, before any worker is forked

    def grade(self, work: Work) -> Result:
        try:
            return self._grade(work)
        except Exception:
            return Result(Status.GRADER_ERROR, traceback.format_exc())

    def _grade(self, work: Work) -> Result:
        assignment = self.assignment
        attempts = [Attempt(exercise) for exercise in self.exercises]
        questions: list[QuestionResult] = []
        attention = []
        sandbox = sandbox_for(self.launcher, work, self._rules, assignment.provided_files)
        with sandbox:
            try:
                _run_own_code(attempts, sandbox)
                for question in self._finish(attempts, sandbox):
                    questions.append(question)  # one by one, so that what is finished is kept
            except Exhausted as error:
                questions += map(_unfinished, attempts[len(questions) :])
                unscored = sum(question.earned is None for question in questions)
                attention.append(f"{unscored} questions have no score, because {error}.")
        if sandbox.budget.slept:
            attention.append("Its code was stopped for sleeping or waiting too long.")
        if sandbox.boot.hurried and not all(question.passed for question in questions):
            attention.append(_HURRIED)
        for attempt in attempts:
            odd = [(c, v.unforeseen) for c, v in attempt.verdicts.items() if v.unforeseen]
            attention += [f"{c.id} failed on a result it did not foresee: {e}" for c, e in odd[:1]]
        written = [question.id for question in assignment.questions if question.written]
        answers = find_answers(work.cells, written, openings(assignment.template))
        return Result(
            Status.GRADED,
            questions=tuple(questions),
            answers=answers,
            problems=sandbox.problems,
            attention=tuple(attention),
            protections=self.launcher.protections,
            output=sandbox.output,
            misfit=misfit(
                work, assignment.questions, questions, answers, has_errors=bool(sandbox.problems)
            ),
        )

    def _finish(self, attempts: Sequence[Attempt], sandbox: Sandbox) -> Iterator[QuestionResult]:
        for position, attempt in enumerate(attempts):
            earlier = attempts[:position]
            others_failed = any(other.faults for other in earlier)
            if attempt.unpassed and others_failed:
                Retrier(attempt, earlier, sandbox, self.assignment.master).run()
            attempt.run(sandbox, attempt.unpassed)  # those that had to wait
            hint, fix_first = attempt.hint(), []
            if attempt.unpassed and others_failed and not hint:
                fix_first = culprits(earlier, sandbox.uses(attempt.exercise.roots))
            yield attempt.result(hint, fix_first)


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
