"""One piece of work to one result."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import closing

from ..checks.case import PASSED
from ..checks.suite import Attempt, Exercise, run_together
from ..course.assignment import Assignment
from ..course.written import find_answers
from ..results import QuestionResult, Result, Status
from ..sandbox.boot import sandbox_for
from ..sandbox.supervisor import Exhausted, Launcher, Sandbox
from ..work import Work
from .retry import Retries


class Grader:
    def __init__(
        self, assignment: Assignment, exercises: Sequence[Exercise], launcher: Launcher
    ) -> None:
        self.assignment = assignment
        self.exercises = exercises
        self.launcher = launcher

    def sandbox(self, work: Work) -> Sandbox:
        assignment = self.assignment
        return sandbox_for(self.launcher, work, assignment.rules, assignment.provided_files)

    def grade(self, work: Work) -> Result:
        try:
            return self._grade(work)
        except Exception:
            return Result(Status.GRADER_ERROR, traceback.format_exc())

    def _grade(self, work: Work) -> Result:
        attempts = [Attempt(exercise) for exercise in self.exercises]
        questions: list[QuestionResult] = []
        attention = []
        with self.sandbox(work) as own, closing(Retries(own, self.assignment.master)) as retries:
            try:
                # Students read the messages of public checks, which could echo a hidden input.
                run_together(own, {attempt: attempt.exercise.public for attempt in attempts})
                run_together(own, {each: each.unpassed for each in attempts if each.passed})
                for question in _finish(attempts, own, retries):
                    questions.append(question)  # one by one, so that what is finished is kept
            except Exhausted as error:
                unreached = [attempt.exercise.question for attempt in attempts[len(questions) :]]
                questions += [QuestionResult(q.id, q.points, None, ()) for q in unreached]
                attention.append(f"{len(unreached)} questions have no score, because {error}.")
        if own.ledger.slept:
            attention.append("Its code was stopped for sleeping or waiting too long.")
        for attempt in attempts:
            odd = [(c, v.unforeseen) for c, v in attempt.verdicts.items() if v.unforeseen]
            attention += [f"{c.id} failed on a result it did not foresee: {e}" for c, e in odd[:1]]
        written = [question.id for question in self.assignment.questions if question.written]
        return Result(
            Status.GRADED,
            questions=tuple(questions),
            answers=find_answers(work.cells, written, self.assignment.template),
            problems=own.problems,
            attention=tuple(attention),
            protections=self.launcher.protections,
            output=own.output,
        )


def _finish(
    attempts: Sequence[Attempt], own: Sandbox, retries: Retries
) -> Iterator[QuestionResult]:
    """Retry each failing question if an earlier failure may be to blame, and run what is left."""
    failed: list[Attempt] = []
    for attempt in attempts:
        exercise = attempt.exercise
        earlier = [] if attempt.passed else failed
        used = own.uses(exercise.roots) if earlier else None
        # The names that this question grades are never replaced, even if they failed earlier.
        names = frozenset(name for other in earlier for name in other.exercise.question.names)
        replaced = names.difference(exercise.question.names)
        relied_on = replaced if used is None else replaced & used
        passes = retries.passes(attempt, replaced, failed) if relied_on else set()
        if not passes.issuperset(attempt.unpassed):
            attempt.run(own, exercise.cases)
        gained = dict.fromkeys(passes.intersection(attempt.unpassed), PASSED)
        best = Attempt(exercise, attempt.verdicts | gained) if gained else attempt
        # After a better retry, the student's own outputs show the earlier bug and support no hint.
        hint = attempt.hint() if best is attempt else None
        blamed = [] if best.passed or hint else [a for a in earlier if a.could_break(used)]
        fix_first = [other.exercise.question.id for other in blamed]
        yield best.result(hint, fix_first, () if best is attempt else relied_on)
        if best.faulty:
            failed.append(best)
