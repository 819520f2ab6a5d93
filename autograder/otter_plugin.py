"""Carry our grades into stock Otter, which is given an empty notebook to run in their place."""

import shutil
from pathlib import Path
from typing import Any

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.test_files import ExceptionTestFile, GradingResults, TestCase
from otter.test_files.abstract_test import TestCaseResult

from .course.assignment import Assignment, assignment_names
from .course.config import FILENAME
from .course.ipynb import notebook_bytes
from .errors import UserError
from .grading.batch import grade_batch
from .intake.discover import discover_one
from .publish.bundle import FOLDER
from .reports.text import detail_text, notes, problems_text, public_summary
from .results import Outcome, QuestionResult, Result, Status
from .sandbox.scratch import wipe

_PUBLIC_ONLY = '"Public Tests" shows the public checks alone. Hidden checks count too.'
_INCOMPLETE = "THIS SCORE IS INCOMPLETE. Time ran out before: {}. Tell your instructor."
_STEP = 1024  # multiples of 1/1024 add up exactly, so Otter's maximum is never 93.9999


def bundled_assignment(source: Path) -> Assignment:
    course = source / "files" / FOLDER / "course"
    if not (names := assignment_names(course)):
        raise UserError("This bundle holds no course. Make it with `autograder build`.")
    return Assignment(course, names[0], config_file=source / FILENAME)


class Plugin(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, config: Any) -> None:
        notebook = Path(self.submission_path)
        folder, source = notebook.parent, notebook.parents[1] / "source"
        assignment = bundled_assignment(source.resolve())
        for added_by_otter in (FOLDER, "tests"):
            shutil.rmtree(folder / added_by_otter, ignore_errors=True)
        submissions = [discover_one(folder, assignment.limits)]
        secrets = [source, folder, folder.parent / "results"]
        ((_, _, result),) = grade_batch(
            assignment, submissions, jobs=1, trust=False, secrets=secrets
        )
        if result.status is Status.GRADER_ERROR:
            # Not Otter's own error, for which it would write a score of 0.
            raise RuntimeError(f"The grader failed, so there is no score.\n{result.cause}")
        if result.status is Status.UNREADABLE:
            raise UserError(f"{notebook.name} cannot be graded: {result.cause}")
        self._result: Result = result
        self._staff_only = not config.show_stdout
        # Otter would unpickle a submitted log, and its kernel would import submitted modules.
        for path in list(folder.iterdir()):
            wipe(path)
        notebook.write_bytes(notebook_bytes([]))

    def before_execution(self, submission: Any) -> Any:
        return nbformat.reads(notebook_bytes([]).decode(), 4)

    def after_grading(self, results: GradingResults) -> None:
        result = self._result.for_student()
        # Otter's own classes, so that results.pkl loads where we are not installed.
        results.__init__([_test_file(question) for question in result.questions], results.notebook)
        unscored = ", ".join(q.id for q in result.questions if q.earned is None)
        said = [result.misfit, problems_text(result.problems), _PUBLIC_ONLY]
        if unscored:
            said.insert(0, _INCOMPLETE.format(unscored))
        results.set_output("\n\n".join(filter(None, said)))

    def generate_report(self) -> str:
        """Otter prints this. A reason for attention can quote what a hidden check met."""
        lines = [f"Sandbox: {', '.join(self._result.protections)}"]
        if self._staff_only:
            lines += self._result.attention
        return "\n".join(lines)


def _test_file(question: QuestionResult) -> ExceptionTestFile:
    outcomes = []
    for check in question.checks:
        points = int(check.points * _STEP) / _STEP
        case = TestCase(check.title, None, check.hidden, points, None, None)
        message = detail_text(check.detail) if check.detail else check.outcome.value
        outcomes.append(TestCaseResult(case, message, check.outcome is Outcome.PASSED))
    outcomes += _caveats(question)
    # Hints and notes can rest on hidden checks, so they stay out of "Public Tests" too.
    said = "\n".join(f"{label}: {text}" for label, text in notes(question))
    rest = question.points - sum(outcome.test_case.points for outcome in outcomes)
    case = TestCase("Summary", None, True, rest, said or None, None)
    summary = said or f"{question.earned or 0:g} of {question.points:g} points"
    outcomes.append(TestCaseResult(case, summary, question.passed))
    file = ExceptionTestFile(question.id, question.id, [o.test_case for o in outcomes], False)
    file.test_case_results = outcomes
    file.update_score(question.earned or 0)
    return file


def _caveats(question: QuestionResult) -> list[TestCaseResult]:
    """Otter shows "All test cases passed!" if no public case failed, even when there is none."""
    public = [check for check in question.checks if not check.hidden]
    if question.earned is None:
        case = TestCase("Not scored", None, False, 0, None, None)
        return [TestCaseResult(case, "The run ended before this question.", False)]
    if len(public) == len(question.checks) or any(c.outcome is not Outcome.PASSED for c in public):
        return []
    said = f"{public_summary(question)}. Hidden checks count too, so this is not your grade."
    return [TestCaseResult(TestCase("Public checks", None, False, 0, said, None), "passed", True)]
