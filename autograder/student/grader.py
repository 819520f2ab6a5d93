"""`grader`, as the notebook calls it: Otter's checker, with our messages and our export."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import otter
from IPython.core.getipython import get_ipython
from otter.check.utils import grading_mode_disabled

from ..sandbox.inside.forbidden import Forbidden
from . import kernel, live
from .export import export
from .numpy_release import is_other_release
from .report import Report
from .saved import HANDOUT, exercises, kit


class Grader(otter.Notebook):  # type: ignore[misc]
    """`otter check` runs each test itself, after the last cell, so there these calls do nothing."""

    def __init__(self) -> None:
        super().__init__(tests_dir=str(HANDOUT / "tests"))
        self._questions = [exercise.question.id for exercise in exercises()]
        _prepare_kernel()

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> Any:
        """Run one question's public checks on the code as you last ran it."""
        namespace = global_env or vars(sys.modules["__main__"])
        if question in self._questions:
            live.keep_if_reused(question, namespace)
        return self._check(question, namespace)

    @grading_mode_disabled  # type: ignore[untyped-decorator]
    def _check(self, question: str, namespace: dict[str, Any]) -> Report:
        if question not in self._questions:
            written = any(question == each.id for each in kit().questions)
            remark = f"There is no question {question!r}. Try: {', '.join(self._questions)}."
            return Report((), remarks=["Staff mark this one by hand." if written else remark])
        live.latest.pop(question, None)
        outcome = super().check(question, namespace)
        return live.latest.get(question) or Report((), remarks=[outcome.summary()])

    @grading_mode_disabled  # type: ignore[untyped-decorator]
    def check_all(self) -> Report:
        """Run every question's public checks."""
        namespace = vars(sys.modules["__main__"])
        reports = [self._check(question, namespace) for question in self._questions]
        results = [result for report in reports for result in report.questions]
        remarks = dict.fromkeys(remark for report in reports for remark in report.remarks)
        return Report(results, remarks=list(remarks))

    @grading_mode_disabled  # type: ignore[untyped-decorator]
    def export(self, nb_path: str | Path | None = None, **ignored: object) -> None:
        """Check the saved notebook from scratch, and write the zip to hand in."""
        export(Path(nb_path) if nb_path else None)

    def _log_event(self, *args: object, **kwargs: object) -> None:
        """The grader never opens Otter's log, and writing it fails in a read-only folder."""


@cache
def _prepare_kernel() -> None:
    Forbidden.install(kit().rules.forbidden)
    if is_other_release(kit().numpy):
        print(
            f"You have NumPy {np.__version__}, and your work is graded with {kit().numpy}. "
            "The checks warn you if you use something that it lacks."
        )
    if shell := get_ipython():
        kernel.watch(shell)
