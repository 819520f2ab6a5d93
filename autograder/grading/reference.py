"""Run the reference and the known mistakes, in this process, to prepare an assignment's checks."""

import mmap
import sys
import threading
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from traceback import walk_tb
from types import CodeType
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
from ..sandbox.link import Link, LocalLink
from .mistake_cache import SHARED_BYTES, MistakeCache


class Reference:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.recording = cache(self._record)
        self._lock = threading.RLock()  # a namespace holds one case's objects at a time
        self._shared = mmap.mmap(-1, SHARED_BYTES)  # with the workers that are forked later
        self._code = compile(assignment.master.code, assignment.master.path, "exec")
        self._pair = self.link(), self.link()

    def link(self, variant: Variant | None = None, names: Collection[str] = ()) -> Link:
        """A fresh namespace of the reference, or of a variant of it."""
        namespace: dict[str, Any] = {"__name__": "__main__", "print": lambda *args, **kwargs: None}
        provided = str(self.assignment.solutions / "provided")
        with self._lock:
            sys.path.insert(0, provided)
            try:
                _execute(self._code, namespace, str(self.assignment.master.path))
                if variant:
                    _execute(variant.source, namespace, variant.where)
            finally:
                sys.path.remove(provided)
        return LocalLink.to(namespace, names or self.assignment.names)

    @cached_property
    def exercises(self) -> list[Exercise]:
        dropped = self.assignment.dropped
        cases = collect(self.assignment.checks, self.assignment.seed)
        cases = [case for case in cases if case.check.question not in dropped]
        questions = {q.id: q for q in self.assignment.questions if not q.written}
        for stray in [case.check for case in cases if case.check.question not in questions]:
            raise UserError(f"{stray.where}: no automatic question is called `{stray.question}`")
        for stray_file in (self.assignment.checks / "mistakes").glob("*.toml"):
            if stray_file.stem not in {*questions, *dropped}:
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
        return self.exercises

    def _record(self, case: Case) -> Recording:
        try:
            with self._quietly():
                return record(case, *self._pair)
        except CheckError as error:
            raise UserError(str(error)) from error

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        with self._lock, warnings.catch_warnings(action="ignore"):
            yield

    def _known_mistakes(self, question: Question) -> list[KnownMistake]:
        exercise = next(each for each in self.exercises if each.question is question)
        mistakes = read_mistakes(self.assignment, question)
        return [KnownMistake(m.hint, m.any_error, self._evidence(m, exercise)) for m in mistakes]

    def _evidence(self, mistake: Mistake, exercise: Exercise) -> MistakeCache:
        link = cache(partial(self.link, mistake, exercise.asked))

        def run(case_id: str) -> Evidence | None:
            cases = [case for case in exercise.cases if case.id == case_id]
            with self._quietly():
                return next(exercise.run(cases, link())).evidence

        return MistakeCache(self._shared, mistake.id, run)


def _execute(code: CodeType | str, namespace: dict[str, Any], where: str) -> None:
    try:
        exec(code, namespace)
    except Exception as error:
        lines = [
            n for frame, n in walk_tb(error.__traceback__) if frame.f_code.co_filename == where
        ]
        raise UserError(":".join([where, *map(str, lines[-1:])]) + f": {error!r}") from error
