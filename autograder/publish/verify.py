"""Prove an assignment's checks, by grading notebooks whose right grades are known."""

import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..course.assignment import Assignment
from ..course.ipynb import notebook_bytes
from ..course.mistakes import Mistake, read_mistakes, read_styles
from ..course.model import Question
from ..course.template import notebook_cells
from ..grading.batch import grade_batch
from ..grading.reference import Reference
from ..intake.discover import discover
from ..reports.text import detail_text
from ..results import Outcome, QuestionResult, Result, Status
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


def verify(assignment: Assignment, only: Collection[str], jobs: int, trust: bool) -> Findings:
    """`only`, if it names any questions, limits the known mistakes to theirs."""
    master, findings = assignment.master, Findings()
    solved = notebook_cells(master, assignment.forbidden, solved=True)
    code = tuple(cell for cell in solved if cell.kind == "code")
    trials = [
        _Trial(f"{master.path}, solved", solved, partial(_loses_only, frozenset())),
        _Trial(f"{master.path}, blank", assignment.template, _earns_nothing),
    ]
    for style in read_styles(assignment):
        findings.styles += 1
        cells = (*code, Cell("code", style.source))
        trials.append(_Trial(style.where, cells, partial(_loses_only, style.loses)))
    exercises = Reference(assignment).exercises
    for question in (e.question for e in exercises if not only or e.question.id in only):
        # Questions on one class share its faults. So does one that times this question's code.
        names = set(question.names)
        sharing = {
            e.question.id
            for e in exercises
            if names & set(e.question.names).union(*(check.timed or () for check in e.checks))
        }
        for mistake in read_mistakes(assignment, question):
            findings.mistakes += 1
            judge = partial(_is_caught, mistake, question, sharing, findings)
            trials.append(_Trial(mistake.where, (*code, Cell("code", mistake.source)), judge))
    for trial, result in _graded(assignment, trials, jobs, trust):
        faults = [f"{p.place.source}: {p.message}" for p in result.problems] + [*result.attention]
        if result.status is Status.GRADED:
            faults += trial.judge({question.id: question for question in result.questions})
        findings.faults += [
            f"{trial.where}: {fault}" for fault in filter(None, [result.cause, *faults])
        ]
    if len(findings.missed_publicly) > (1 - PUBLIC_SHARE) * findings.mistakes + 1e-9 and not only:
        missed = ", ".join(sorted(findings.missed_publicly))
        findings.faults.append(f"Public checks must catch {PUBLIC_SHARE:.0%}, but miss: {missed}")
    findings.faults.sort()
    return findings


def _graded(
    assignment: Assignment, trials: list[_Trial], jobs: int, trust: bool
) -> Iterator[tuple[_Trial, Result]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, trial in enumerate(trials):
            (folder / f"{number}.ipynb").write_bytes(notebook_bytes(trial.cells))
        submissions = discover(sorted(folder.iterdir()), assignment.limits)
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
    for name, other in scores.items():
        if name not in sharing and not other.passed:
            yield f"`{mistake.id}` also costs points on {name}: {_first_failure(other)}"


def _first_failure(question: QuestionResult) -> str:
    check = next((c for c in question.checks if c.outcome is not Outcome.PASSED), None)
    said = detail_text(check.detail).replace("\n", "; ") if check and check.detail else ""
    return f"{check.title} ({check.outcome}) {said}".strip() if check else "it was not reached"
