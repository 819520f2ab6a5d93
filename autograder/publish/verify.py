"""Prove an assignment's checks, by grading notebooks whose right grades are known."""

import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..checks.exercise import Exercise
from ..course.assignment import Assignment
from ..course.ipynb import notebook_bytes
from ..course.layout import Layout
from ..course.master import Master
from ..course.mistakes import Mistake, read_mistakes, read_styles
from ..course.model import Question
from ..course.template import notebook_cells
from ..grading.batch import grade_batch
from ..grading.doubts import is_about_tolerance
from ..grading.reference import Reference
from ..intake.discover import discover
from ..reports.text import detail_text
from ..results import Outcome, QuestionResult, Result, Status
from ..source.landmarks import Landmarks
from ..work import Cell

PUBLIC_SHARE = 0.9  # of the known mistakes, which a student must be able to find alone
Scores = dict[str, QuestionResult]


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    styles: int = 0
    mistakes: int = 0
    missed_publicly: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Trial:
    where: str
    cells: tuple[Cell, ...]
    judge: Callable[[Scores], Iterator[str]]
    files: Mapping[str, str]  # the answer files
    may_have_errors: bool = False  # in cells that use a wrong or blank answer


def verify(assignment: Assignment, only: Collection[str], jobs: int, trust: bool) -> Findings:
    """`only`, if it names any questions, limits the known mistakes to theirs."""
    master, findings = assignment.master, Findings()
    solved, files = _solved(master, assignment)
    code = tuple(cell for cell in solved if cell.kind == "code")
    blanks = assignment.blank_files
    trials = [
        _Trial(f"{master.path}, solved", solved, partial(_loses_only, frozenset()), files),
        _Trial(f"{master.path}, blank", assignment.template, _earns_nothing, blanks, True),
    ]
    for style in read_styles(assignment):
        findings.styles += 1
        cells = (*code, Cell("code", style.source))
        trials.append(_Trial(style.where, cells, partial(_loses_only, style.loses), files))
    exercises = Reference(assignment).exercises
    for question in (e.question for e in exercises if not only or e.question.id in only):
        sharing = _sharing(question, exercises, assignment.layout)
        if assignment.layout.leads_to_values(question.names):
            where = f"{master.path}, with only {question.id} left blank"
            cells = _with_blank(question, solved, assignment)
            trials.append(_Trial(where, cells, partial(_spares_all_but, sharing), files, True))
        for mistake in read_mistakes(assignment, question):
            findings.mistakes += 1
            judge = partial(_is_caught, mistake, question, sharing, findings)
            if mistake.in_place:
                cells, edited = _solved(master.edited(mistake.in_place), assignment)
                trials.append(_Trial(mistake.where, cells, judge, edited, True))
            else:
                cells = (*code, Cell("code", mistake.source))
                trials.append(_Trial(mistake.where, cells, judge, files))
    for trial, result in _graded(assignment, trials, jobs, trust):
        faults = [doubt for doubt in result.attention if not is_about_tolerance(doubt)]
        if not trial.may_have_errors:
            faults += [f"{p.place.source}: {p.message}" for p in result.problems]
        if result.status is Status.GRADED:
            faults += trial.judge({question.id: question for question in result.questions})
        findings.faults += [
            f"{trial.where}: {fault}" for fault in filter(None, [result.cause, *faults])
        ]
    allowed = (1 - PUBLIC_SHARE) * findings.mistakes + 1e-9
    if len(findings.missed_publicly) > allowed and not only and not assignment.left_out:
        missed = ", ".join(sorted(findings.missed_publicly))
        findings.faults.append(f"Public checks must catch {PUBLIC_SHARE:.0%}, but miss: {missed}")
    findings.faults.sort()
    return findings


def _solved(master: Master, assignment: Assignment) -> tuple[tuple[Cell, ...], dict[str, str]]:
    files = {file.name: file.solved for file in master.answer_files}
    return notebook_cells(master, assignment.forbidden, solved=True), files


def _with_blank(
    question: Question, solved: tuple[Cell, ...], assignment: Assignment
) -> tuple[Cell, ...]:
    start, end = Landmarks(solved).span(question.id)
    return (*solved[:start], *assignment.template[start:end], *solved[end:])


def _sharing(question: Question, exercises: Sequence[Exercise], layout: Layout) -> set[str]:
    """Questions on one class share its faults. So does one that times this question's code."""
    return {
        exercise.question.id
        for exercise in exercises
        if layout.shared(question.id, exercise.question.id)
        or any(set(question.names).intersection(check.timed or ()) for check in exercise.checks)
    }


def _graded(
    assignment: Assignment, trials: list[_Trial], jobs: int, trust: bool
) -> Iterator[tuple[_Trial, Result]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, trial in enumerate(trials):
            with zipfile.ZipFile(folder / f"{number}.zip", "w") as archive:
                archive.writestr(f"{assignment.name}.ipynb", notebook_bytes(trial.cells))
                for path, text in trial.files.items():
                    archive.writestr(path, text)
        submissions = discover([folder], assignment.limits)
        batch = grade_batch(assignment, submissions, jobs=jobs, trust=trust, secrets=[folder])
        for submission, _, result in batch:
            yield trials[int(submission.student)], result


def _loses_only(losses: frozenset[str], scores: Scores) -> Iterator[str]:
    for name, question in scores.items():
        if name in losses and question.passed:
            yield f"should lose {name}, but does not"
        elif name not in losses and not question.passed:
            yield f"is right, but loses points on {name}: {_first_failure(question)}"


def _earns_nothing(scores: Scores) -> Iterator[str]:
    return (f"earns {q.earned:g} on {name}" for name, q in scores.items() if q.earned)


def _is_caught(
    mistake: Mistake, question: Question, sharing: set[str], findings: Findings, scores: Scores
) -> Iterator[str]:
    own = scores[question.id]
    if own.earned == own.points:
        yield f"`{mistake.id}` loses no points"
    elif own.hint != mistake.hint:
        given = f"the hint of {own.hint.id}" if own.hint else "no hint"
        yield f"`{mistake.id}` gets {given}. Add a check that tells it apart, or use `same_as`"
    if all(check.hidden or check.outcome is Outcome.PASSED for check in own.checks):
        findings.missed_publicly.append(f"{question.id}/{mistake.id}")
    yield from (f"`{mistake.id}` {fault}" for fault in _spares_all_but(sharing, scores))


def _spares_all_but(sharing: set[str], scores: Scores) -> Iterator[str]:
    for name, other in scores.items():
        if name not in sharing and not other.passed:
            yield f"also costs points on {name}: {_first_failure(other)}"


def _first_failure(question: QuestionResult) -> str:
    check = next((c for c in question.checks if c.outcome is not Outcome.PASSED), None)
    if check is None:
        return "it was not reached"
    said = detail_text(check.detail).replace("\n", "; ") if check.detail else ""
    return f"{check.title} ({check.outcome}) {said}".strip()
