"""A synthetic class, written as people write: see `synthetic_code` for what goes into it.

Half loop over pixels, half train for 100 epochs and plot, and a quarter have a bug. Each run of
`BLOCK` notebooks holds those shares exactly, and in every combination, so it is a fair sample.
"""

import random
import re
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, cycle, product
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import nbformat
from msgspec import Struct
from nbclient import NotebookClient

from autograder.course.assignment import Assignment, write_files
from autograder.course.ipynb import notebook_bytes
from autograder.course.written import answer_cell
from autograder.grading.reference import Reference
from autograder.publish.handout import handout_files
from autograder.source.landmarks import CHECK
from autograder.work import Cell
from examples.synthetic import filled

_CODE = Path(__file__).with_name("synthetic_code")
_BLANK = re.compile(r"^( +)raise NotImplementedError$|(?<== )\.\.\.$", re.MULTILINE)
_HANGS_EVERY = 20  # notebooks


class Habits(NamedTuple):
    loops: bool
    trains: bool
    has_bug: bool


_HABITS = [Habits(*each) for each in product((True, False), (True, False), (True, *[False] * 3))]
BLOCK = len(_HABITS)


class Style(Struct, frozen=True, forbid_unknown_fields=True):
    bodies: list[str]
    loops: bool | None = None
    bugs: list[tuple[str, str]] = []
    hang: tuple[str, str] | None = None

    def edited(self, old: str, new: str) -> "Style":
        return Style([body.replace(old, new) for body in self.bodies])


class _Run(Struct):
    cells: list[str]


class _Experiments(Struct):
    trials: dict[str, str]
    runs: list[_Run]
    endless: _Run


STYLES = msgspec.toml.decode((_CODE / "answers.toml").read_bytes(), type=dict[str, list[Style]])
_EXPERIMENTS = msgspec.toml.decode((_CODE / "experiments.toml").read_bytes(), type=_Experiments)
Outputs = dict[str, list[Any]]  # of each code cell, by its source


class _Decks:
    """Styles differ widely in speed. Dealt like cards, they all turn up in a small sample."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._left: dict[object, list[Any]] = defaultdict(list)

    def deal(self, habits: Habits, name: str, choices: Sequence[Any]) -> Any:
        left = self._left[habits.loops, habits.trains, name]
        if not left:
            left += self._rng.sample(choices, len(choices))
        return left.pop()


def write_class(
    assignment: Assignment,
    folder: Path,
    size: int,
    seed: int,
    outputs: Outputs,
    *,
    hanging: bool = False,
) -> list[Path]:
    """With `hanging`, the same class, but that one in twenty has a loop that never ends."""
    rng = random.Random(seed)
    decks = _Decks(rng)
    hangs = cycle([*_hanging_answers(), {}])
    folder.mkdir(parents=True)
    paths = [folder / f"s{number:05}.ipynb" for number in range(size)]
    for number, path in enumerate(paths):
        habits = _HABITS[number % BLOCK]
        styles, added = _answers(habits, decks, rng), _experiments(habits, decks, rng)
        if hanging and number % _HANGS_EVERY == _HANGS_EVERY // 2:
            if answer := next(hangs):
                styles |= answer
            else:
                added["training"] = _EXPERIMENTS.endless.cells
        cells = _with_added(typed_in(assignment, styles), added)
        path.write_bytes(_saved([Cell("markdown", f"Synthetic student {number}"), *cells], outputs))
    return paths


def typed_in(assignment: Assignment, styles: dict[str, Style]) -> list[Cell]:
    """The template, with one style of each part in its blanks, and the model's written answers."""
    bodies = (body for part in STYLES for body in styles[part].bodies)
    written = {answer_cell(q.id): answer_cell(q.id, q.model_answer) for q in assignment.questions}

    def fill(blank: re.Match[str]) -> str:
        return textwrap.indent(next(bodies).strip(), blank[1] or "")

    return [
        Cell("code", _BLANK.sub(fill, cell.source))
        if cell.kind == "code"
        else written.get(cell, cell)
        for cell in assignment.template
    ]


def saved_outputs(assignment: Assignment) -> Outputs:
    """What a real kernel shows for the solved notebook, with the handout and every experiment."""
    added = {question: [source] for question, source in _EXPERIMENTS.trials.items()}
    added["training"] = [source for run in _EXPERIMENTS.runs for source in run.cells]
    cells = _with_added(filled(assignment), added)[:-1]  # the last one exports the saved file
    notebook = nbformat.reads(notebook_bytes(cells).decode(), 4)
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), handout_files(Reference(assignment)))
        NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    return {cell.source: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}


def _answers(habits: Habits, decks: _Decks, rng: random.Random) -> dict[str, Style]:
    styles = {
        part: decks.deal(habits, part, [s for s in choices if s.loops in (None, habits.loops)])
        for part, choices in STYLES.items()
    }
    if habits.has_bug:
        part, bug = rng.choice([(part, bug) for part in styles for bug in styles[part].bugs])
        styles[part] = styles[part].edited(*bug)
    return styles


def _experiments(habits: Habits, decks: _Decks, rng: random.Random) -> dict[str, list[str]]:
    trials = _EXPERIMENTS.trials
    added = {question: [trials[question]] for question in trials if rng.random() < 0.5}
    if habits.trains:
        added["training"] = decks.deal(habits, "runs", _EXPERIMENTS.runs).cells
    return added


def _hanging_answers() -> Iterator[dict[str, Style]]:
    for part, styles in STYLES.items():
        for style in styles:
            if style.hang:
                yield {part: style.edited(*style.hang)}


def _with_added(cells: Sequence[Cell], added: dict[str, list[str]]) -> list[Cell]:
    """Each question's `added` cells go under its check."""
    found = []
    for cell in cells:
        found.append(cell)
        if check := CHECK.match(cell.source):
            found += [Cell("code", source) for source in added.get(check[1], ())]
    return found


def _saved(cells: Sequence[Cell], outputs: Outputs) -> bytes:
    """As Jupyter saves it. nbformat's own writer is slow, since it checks every cell."""
    notebook = msgspec.json.decode(notebook_bytes([]))
    runs = count(1)
    for number, cell in enumerate(cells, 1):
        saved: dict[str, Any] = {"cell_type": cell.kind, "id": f"cell-{number}", "metadata": {}}
        saved["source"] = cell.source.splitlines(keepends=True)
        if cell.kind == "code":
            saved.update(execution_count=next(runs), outputs=outputs.get(cell.source, []))
        notebook["cells"].append(saved)
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1)
