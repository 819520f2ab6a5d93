"""Run the reference and the known mistakes, in this process, to prepare an assignment's checks."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from traceback import walk_tb
from types import CodeType
from typing import Any

from threadpoolctl import threadpool_limits

from ..checks.case import Case, Verdict
from ..checks.collect import collect
from ..checks.diagnosis import Known
from ..checks.failure import CheckError
from ..checks.recording import Recorder, Recording
from ..checks.script import Script
from ..checks.suite import Exercise
from ..course.assignment import Assignment
from ..course.mistakes import Mistake, Variant, read_mistakes
from ..course.model import Question
from ..errors import UserError
from ..sandbox.link import Link, LocalLink
from ..sandbox.wire import read_request
from .memo import Memo


class Reference:
    def __init__(self, assignment: Assignment, memo: Memo | None = None) -> None:
        self.assignment = assignment
        self._memo = memo
        self.script = cache(self._script)
        self._recorded = cache(self._record_steadily)
        self._lock = threading.RLock()  # a namespace holds one check's objects at a time
        self._code = compile(assignment.master.code, assignment.master.path, "exec")
        self._pair = self.link(), self.link()

    def link(self, variant: Variant | None = None) -> Link:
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
        return LocalLink.to(namespace, self.assignment.names)

    @cached_property
    def exercises(self) -> list[Exercise]:
        cases = collect(self.assignment.checks, self.assignment.seed)
        questions = {q.id: q for q in self.assignment.questions if not q.written}
        for stray in [case.check for case in cases if case.check.question not in questions]:
            raise UserError(f"{stray.where}: no automatic question is called `{stray.question}`")
        for stray_file in (self.assignment.checks / "mistakes").glob("*.toml"):
            if stray_file.stem not in questions:
                raise UserError(f"{stray_file}: no automatic question is called that")
        exercises = []
        for question in questions.values():
            own = [case for case in cases if case.check.question == question.id]
            if not any(case.check.share for case in own):
                path = self.assignment.checks / f"test_{question.id}.py"
                raise UserError(f"{path}: `{question.id}` needs a check with a share above 0")
            own.sort(key=lambda case: case.check.hidden)
            known = cache(partial(self._known, question))
            exercises.append(Exercise(question, own, self.recording, known, script=self.script))
        return exercises

    def prepare(self) -> list[Exercise]:
        """Record every expected value now, which proves that the reference passes."""
        # The sandbox has one BLAS thread, so the timing that it is held to must have one too.
        with threadpool_limits(1):
            for exercise in self.exercises:
                for case in exercise.cases:
                    self.script(case)
        return self.exercises

    def recording(self, case: Case) -> Recording:
        return self._recorded(case)[1]

    def _script(self, case: Case) -> Script | None:
        with self._quietly():
            return Script.of(case, *self._recorded(case))

    def _record_steadily(self, case: Case) -> tuple[Recorder, Recording]:
        """One slow moment here would loosen a timed check for the whole batch."""
        first = self._record(case)
        if not first[1].clock:
            return first
        takes = [first, self._record(case), self._record(case)]
        return min(takes, key=lambda take: take[1].clock[-1] - take[1].clock[0])

    def _record(self, case: Case) -> tuple[Recorder, Recording]:
        """Run a case with the reference on both sides."""
        as_student, recorder = map(Recorder, self._pair)
        try:
            with self._quietly():
                verdict = case.run(as_student, recorder)
        except CheckError as error:
            raise UserError(str(error)) from error
        if verdict.detail:
            why = f"{verdict.detail.call}: {verdict.unforeseen or verdict.detail.reason}"
            raise UserError(f"{case.check.where}: the reference fails {case.id}. {why}")
        recorder.recording.names = verdict.names
        requests = (read_request(data, lambda handle: None) for data in recorder.sent)
        recorder.recording.read = {r.name for r in requests if r.op == "get" and not r.target}
        return as_student, recorder.recording

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        with self._lock, warnings.catch_warnings(action="ignore"):
            yield

    def _known(self, question: Question) -> list[Known]:
        exercise = next(each for each in self.exercises if each.question is question)
        mistakes = read_mistakes(self.assignment, question)
        return [Known(m.hint, m.any_error, self._verdicts(m, exercise)) for m in mistakes]

    def _verdicts(self, mistake: Mistake, exercise: Exercise) -> Callable[[Case], Verdict]:
        link = cache(partial(self.link, mistake))

        def verdict(case: Case) -> Verdict:
            with self._quietly():
                return next(exercise.run_all([case], link()))

        if (memo := self._memo) is None:
            return verdict
        return lambda case: memo.verdict((mistake.id, case.id), partial(verdict, case))


def _execute(code: CodeType | str, namespace: dict[str, Any], where: str) -> None:
    try:
        exec(code, namespace)
    except Exception as error:
        lines = [
            n for frame, n in walk_tb(error.__traceback__) if frame.f_code.co_filename == where
        ]
        raise UserError(":".join([where, *map(str, lines[-1:])]) + f": {error!r}") from error
