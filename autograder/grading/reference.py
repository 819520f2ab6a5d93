"""Run the reference and the known mistakes, in this process, to prepare an assignment's checks."""

import mmap
import threading
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from itertools import product
from typing import Any

from threadpoolctl import threadpool_limits

from ..checks.case import Case
from ..checks.collect import collect
from ..checks.diagnosis import KnownMistake
from ..checks.exercise import Exercise
from ..checks.failure import CheckError, Evidence
from ..checks.recording import Recording, record
from ..course.assignment import Assignment
from ..course.mistakes import Mistake, Variant, read_mistakes
from ..course.model import Question
from ..errors import UserError
from ..limits import MB
from ..sandbox.inside.entropy import seed_generators
from ..sandbox.inside.host import Host
from ..sandbox.link import Link, LocalLink
from .mistake_cache import SHARED_BYTES, MistakeCache
from .workplace import Workplace

_SEED = 0x5EED_0000


class Reference:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.recording = cache(self._record)
        self._lock = threading.RLock()  # a namespace holds one case's objects at a time
        self._shared = mmap.mmap(-1, SHARED_BYTES)  # with the workers that are forked later
        self._workplace = Workplace(assignment)
        # Neither seed is a sandbox's, so an answer that rests on one fails here, and at once.
        self.namespace = self._run(1, None)
        self._pair = self._link_to(self.namespace, 1, ()), self._link_to(self._run(2, None), 2, ())

    def link(self, variant: Variant | None = None, names: Collection[str] = ()) -> Link:
        """A fresh namespace of the reference, or of a variant of it."""
        return self._link_to(self._run(1, variant), 1, names)

    def _run(self, seed: int, variant: Variant | None) -> dict[str, Any]:
        with self._lock, warnings.catch_warnings(action="ignore"):
            return self._workplace.run(_SEED + seed, variant)

    def _link_to(self, namespace: dict[str, Any], seed: int, names: Collection[str]) -> Link:
        assignment = self.assignment
        host = Host(
            namespace,
            names or assignment.names,
            assignment.limits.reply_mb * MB,
            modules={"__main__", *(file.module for file in assignment.master.answer_files)},
            before_case=partial(seed_generators, _SEED + seed),
        )
        return LocalLink(host)

    @cached_property
    def exercises(self) -> list[Exercise]:
        left_out = self.assignment.left_out
        cases = collect(self.assignment.checks, self.assignment.rules)
        cases = [case for case in cases if case.check.question not in left_out]
        questions = {q.id: q for q in self.assignment.questions if not q.written}
        for check in (case.check for case in cases):
            if check.question not in questions:
                what = f"no automatic question is called `{check.question}`"
                raise UserError(f"{check.where}: {what}")
        for stray_file in (self.assignment.checks / "mistakes").glob("*.toml"):
            if stray_file.stem not in {*questions, *left_out}:
                raise UserError(f"{stray_file}: no automatic question is called that")
        exercises = []
        for question in questions.values():
            own = [case for case in cases if case.check.question == question.id]
            if not any(case.check.share for case in own):
                path = self.assignment.checks / f"test_{question.id}.py"
                raise UserError(f"{path}: `{question.id}` needs a check with a share above 0")
            own.sort(key=lambda case: case.check.hidden)
            mistakes = cache(partial(self._known_mistakes, question))
            exercises.append(Exercise(question, own, self.recording, mistakes))
        return exercises

    def prepare(self) -> list[Exercise]:
        """Record every expected value now, which proves that the reference passes."""
        # The sandbox has one BLAS thread, so the timing that it is held to must have one too.
        with threadpool_limits(1):
            for exercise in self.exercises:
                for case in exercise.cases:
                    self.recording(case)
                # Otherwise a mistake is run when a diagnosis asks, beside other work.
                if self._workplace.is_exclusive:
                    for mistake, case in product(exercise.mistakes(), exercise.cases):
                        mistake.evidence[case.id]
        return self.exercises

    def _record(self, case: Case) -> Recording:
        try:
            with self.quietly():
                return record(case, *self._pair)
        except CheckError as error:
            raise UserError(str(error)) from error

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """For running the reference's functions."""
        with self._lock, warnings.catch_warnings(action="ignore"), self._workplace.entered():
            yield

    def _known_mistakes(self, question: Question) -> list[KnownMistake]:
        exercise = next(each for each in self.exercises if each.question is question)
        mistakes = read_mistakes(self.assignment, question)
        return [KnownMistake(m.hint, m.any_error, self._evidence(m, exercise)) for m in mistakes]

    def _evidence(self, mistake: Mistake, exercise: Exercise) -> MistakeCache:
        link = cache(partial(self.link, mistake, exercise.asked))

        def run(case_id: str) -> Evidence | None:
            cases = [case for case in exercise.cases if case.id == case_id]
            variant = link()
            with self.quietly():
                return next(exercise.run(cases, variant)).evidence

        return MistakeCache(self._shared, mistake.id, run)
