"""Run checks one at a time, as pytest asks for them, with no points and no retries."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from ..checks.case import Check
from ..checks.collect import case_of
from ..checks.exercise import run_step_by_step
from ..course.assignment import load_assignment
from ..course.submitted import read_one
from ..errors import UserError
from ..reports.text import detail_text
from ..sandbox.boot import sandbox_for
from ..sandbox.budget import Exhausted
from .reference import Reference
from .session import open_launcher, prove_private


class DirectRun:
    def __init__(
        self, folder: Path, submission: Path | None, trust: bool, stack: ExitStack
    ) -> None:
        self.assignment = assignment = load_assignment(folder.parent.parent, folder.name)
        self._reference = Reference(assignment)
        self._checks: dict[object, Check] = {}
        self._student = self._reference.link()
        if submission:
            work = read_one(submission, assignment)
            launcher = stack.enter_context(open_launcher(assignment, trust))
            prove_private(launcher, assignment, [submission])
            sandbox = sandbox_for(launcher, work, assignment.rules, assignment.provided_files)
            self._student = stack.enter_context(sandbox)

    def complaint(self, item: pytest.Function) -> str:
        """What is wrong, or nothing if the case passes."""
        case = case_of(item, self.assignment.rules, self._checks)
        recording = self._reference.recording(case)
        self._student.prepare(recording.globals, case.check.hidden)
        try:
            with self._reference.quietly():
                verdict = run_step_by_step(case, recording, self._student)
        except Exhausted as error:
            raise UserError(f"Not run, because {error}.") from error
        return f"{case.check.title}\n{detail_text(verdict.detail)}" if verdict.detail else ""
