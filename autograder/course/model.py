"""An assignment's questions and scale, as plain data that a gradebook can store."""

from typing import Literal

from msgspec import Struct

from ..limits import Limits
from ..source.places import Answer

Tolerance = Literal["each", "largest"] | None  # None is "each", but not by choice

# The columns that grades.csv has around those of the questions, so no question may be called that.
COLUMNS_BEFORE = ("student", "name", "status")
SCORE_COLUMNS = ("raw", "total", "maximum", "penalty", "final")
COLUMNS_AFTER = ("unmarked", "lateness", "group", "cause", "attention", "feedback")
RESERVED_IDS = {*COLUMNS_BEFORE, *SCORE_COLUMNS, *COLUMNS_AFTER}


class RubricItem(Struct, frozen=True):
    points: float
    text: str


class Question(Struct, frozen=True, omit_defaults=True):
    id: str
    title: str
    points: float
    names: tuple[str, ...] = ()  # what the student defines; none for a written question
    prompt: str = ""  # Markdown; this and the rest are for written questions alone
    model_answer: str = ""
    rubric: tuple[RubricItem, ...] = ()

    @property
    def written(self) -> bool:
        return not self.names


class Rules(Struct, frozen=True):
    """How a notebook is run."""

    names: frozenset[str]  # every graded name
    stubs: tuple[str, ...]  # modules and objects that only check or draw
    idle_cells: frozenset[str]  # the template's cells that only call those
    forbidden: tuple[str, ...]
    seed: int  # for the student's own randomness
    limits: Limits
    blanks: frozenset[str]  # the outlines of the template's unanswered definitions
    tolerance: Tolerance = None
    answers: tuple[Answer, ...] = ()
    answer_files: tuple[str, ...] = ()  # provided modules, of which the student's own copy counts
    is_seeded: bool = False  # whether the master seeds the global generators itself


class Scale(Struct, frozen=True):
    """Otter's `points_possible` and `score_threshold`."""

    points_possible: float | None = None
    score_threshold: float | None = None

    def maximum(self, possible: float) -> float:
        return possible if self.points_possible is None else self.points_possible

    def apply(self, earned: float, possible: float) -> float:
        """The score that Otter reports for `earned` of `possible` points."""
        fraction = earned / possible if possible else 0.0
        if self.score_threshold is not None:
            return self.maximum(possible) if fraction >= self.score_threshold else 0.0
        return earned if self.points_possible is None else fraction * self.points_possible
