"""Another tool's assignment, as plain data."""

import re
from typing import Literal

from msgspec import Struct

from ...suite import Test
from ...work import Cell, CellNote
from ..model import RESERVED_IDS, Question, RubricItem, Scale


class Sheet(Struct, frozen=True):
    """One notebook. nbgrader's assignments may have several."""

    name: str
    tests: tuple[Test, ...]
    blank: tuple[Cell, ...] = ()  # as students got it; empty if that is unknown
    solved: tuple[Cell, ...] = ()  # empty if there is no solution
    notes: dict[int, CellNote] = {}  # by the number of a cell of the blank
    solved_notes: dict[int, CellNote] = {}
    graded: dict[str, str] = {}  # by nbgrader's id of a cell, its question
    locked: frozenset[str] = frozenset()  # nbgrader's ids of the cells that students may not change
    blocks: tuple[str, ...] = ()  # the question of each of Otter's exported blocks, if manual


class Suite(Struct, frozen=True):
    tool: Literal["Otter", "nbgrader"]
    name: str
    sheets: tuple[Sheet, ...]
    questions: tuple[Question, ...]
    all_or_nothing: frozenset[str] = frozenset()
    listed_packages: tuple[str, ...] = ()  # by its environment
    scale: Scale = Scale()
    notebooks: tuple[str, ...] = ()  # all that lie beside those of `sheets`
    student_files: tuple[str, ...] = ()
    seed: int | None = None
    seed_variable: str = ""


def question_id(name: str) -> str:
    """Fit for a column's heading and a page's address."""
    safe = re.sub(r"[^\w.-]+", "_", name).lstrip("-.") or "question"
    return f"{safe}_" if safe in RESERVED_IDS else safe


def automatic(name: str, title: str, points: float) -> Question:
    return Question(name, title, points, names=(name,))


def manual(name: str, title: str, points: float, prompt: str, model_answer: str) -> Question:
    rubric = (RubricItem(points, "Complete and right"),)
    return Question(name, title, points, (), prompt, model_answer, rubric)


def as_markdown(cell: Cell) -> str:
    """Code is indented, as it is in a written answer of our own."""
    return re.sub(r"(?m)^(?=.)", "    ", cell.source) if cell.kind == "code" else cell.source
