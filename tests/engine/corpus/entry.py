"""One synthetic submission with its right grade, and ways to make one from the solved notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.course.assignment import load_assignment
from autograder.course.ipynb import notebook_bytes
from autograder.work import Cell
from examples.synthetic import filled
from tests.engine.doors import ROOT
from tests.engine.sandbox.courses import code

FULL, PARTIAL, ZERO, UNSCORED = "full", "partial", "zero", "unscored"
CNN = load_assignment(ROOT, "cnn")
POINTS = {question.id: question.points for question in CNN.questions if not question.written}
ANSWERS = {question.id: f"Synthetic text on {question.title}" for question in CNN.questions[-2:]}
SOLVED = filled(CNN, answers=ANSWERS)
ROOM = "@ROOM@"  # in a cell, it becomes the test's own folder, which holds course, class and OUT


@dataclass(frozen=True)
class Entry:
    """`work` is a notebook's cells, or files by their path in the class's folder.

    A file is cells, bytes, or a function that gives bytes. Questions outside `lost` are full.
    """

    student: str
    work: Sequence[Cell] | Mapping[str, object]
    lost: Mapping[str, str] = field(default_factory=dict)
    says: Sequence[str] = ()  # in the student's feedback
    status: str = "graded"

    @property
    def expected(self):
        usual = FULL if self.status == "graded" else UNSCORED
        return dict.fromkeys(POINTS, usual) | dict(self.lost)

    def files(self, room):
        work = self.work if isinstance(self.work, Mapping) else {f"{self.student}.ipynb": self.work}
        for path, content in work.items():
            if isinstance(content, list):
                cells = [Cell(c.kind, c.source.replace(ROOM, str(room))) for c in content]
                content = notebook_bytes(cells)
            yield path, content() if callable(content) else content


def grade_of(scores):
    """`scores` holds each question's points as text or a number; empty if there are none."""

    def word(score, points):
        return UNSCORED if score == "" else {0: ZERO, points: FULL}.get(float(score), PARTIAL)

    return {question: word(scores[question], points) for question, points in POINTS.items()}


def zero(*questions):
    return dict.fromkeys(questions, ZERO)


def number_of(start):
    """The number, as feedback gives it, of the solved notebook's code cell that holds `start`."""
    return next(n for n, c in enumerate(SOLVED, 1) if c.kind == "code" and start in c.source)


def edited(start, edit, kind="code"):
    """The solved notebook, with `edit` applied to the source of the cell that holds `start`."""
    index = number_of(start) - 1
    return [*SOLVED[:index], Cell(kind, edit(SOLVED[index].source)), *SOLVED[index + 1 :]]


FIRST_SCRATCH = number_of("import numpy as np") + 1
FIRST_ADDED = len(SOLVED) + 1


def before_answers(*sources, then=()):
    index = FIRST_SCRATCH - 1
    return [*SOLVED[:index], *code(*sources), *SOLVED[index:], *code(*then)]


def after_answers(*sources):
    """What these define replaces the right answer of that name."""
    return [*SOLVED, *code(*sources)]
