"""Turn a master into the cells of the student's notebook, blank or solved."""

import re
from collections.abc import Sequence

from ..source.statement import statements_of
from ..work import Cell
from .master import Master, MasterCell
from .written import answer_cell

RUNTIME = "selfcheck"  # the package beside the notebook in the handout

_SETUP = f"""\
# Run this cell first. It makes `grader`, which checks your answers.
import os
import zipfile

if not os.path.isdir("{RUNTIME}") and os.path.isfile("handout.zip"):
    with zipfile.ZipFile("handout.zip") as handout:  # unpack it, but never over your work
        for file in handout.namelist():
            if not os.path.exists(file) and not file.endswith(".ipynb"):
                handout.extract(file)
try:
    from {RUNTIME}.student.grader import Grader
except ModuleNotFoundError as error:
    if error.name == "{RUNTIME}":
        print("Put handout.zip beside this notebook, then run this cell again.")
        print("On Colab: open Files in the left bar and upload handout.zip, still zipped.")
    else:
        print(f"{{error}}. Run this in a new cell, restart the kernel, and run this cell again:")
        print("%pip install -r requirements.txt")
else:
    grader = Grader()"""

_EXPORT = f"""\
from {RUNTIME}.student.grader import Grader

grader = Grader()  # so that this cell also works by itself
grader.export()"""

_CLOSING = (
    Cell(
        "markdown",
        "## Check and submit\n\n"
        "The next cell runs the public checks of every question on what is in memory now.",
    ),
    Cell("code", "grader.check_all()"),
    Cell(
        "markdown",
        "**Save the notebook**, then run the last cell. It runs the saved file from scratch, as "
        "the grader will, and writes the zip that you hand in. You may hand in unfinished work. "
        "On Colab, it tells you which file to download instead.",
    ),
    Cell("code", _EXPORT),
)

_BEGIN = re.compile(r"(\s*)# BEGIN SOLUTION( NO PROMPT)?\s*")
_END = re.compile(r"\s*# END SOLUTION\s*")
_INLINE = re.compile(r"(\s*)(?:([\w\s,.:\[\]]+?) = )?.*?\s*# SOLUTION( NO PROMPT)?\s*")


def notebook_cells(master: Master, forbidden: Sequence[str], *, solved: bool) -> tuple[Cell, ...]:
    questions = {question.id: question for question in master.questions}
    cells: list[Cell] = []
    defined: set[str] = set()
    unchecked: list[str] = []
    first_code = next((entry for entry in master.cells if entry.cell.kind == "code"), None)
    for entry in master.cells:
        if entry is first_code:
            cells += _opening(forbidden)
        if question_id := entry.tags.question:
            heading, _, text = entry.cell.source.partition("\n")
            points = questions[question_id].points
            label = f"*Question `{question_id}`, {points:g} point{'s' * (points != 1)}*"
            cells.append(Cell("markdown", f"{heading}\n\n{label}\n\n{text.strip()}".strip()))
            unchecked += [question_id] * bool(entry.tags.names)
        elif question_id := entry.tags.model_answer:
            model = questions[question_id].model_answer
            cells.append(answer_cell(question_id, model) if solved else answer_cell(question_id))
        elif entry.cell.kind == "code":
            cells.append(Cell("code", _code(master, entry, solved)))
            lines = range(entry.line, entry.line + entry.cell.source.count("\n") + 1)
            defined.update(*(s.binds for s in master.statements if s.lines.start in lines))
        else:
            cells.append(entry.cell)
        for ready in [q for q in unchecked if defined.issuperset(questions[q].names)]:
            cells.append(Cell("code", f'grader.check("{ready}")'))
            unchecked.remove(ready)
    return (*cells, *_CLOSING)


def _opening(forbidden: Sequence[str]) -> list[Cell]:
    listed = ", ".join(f"`{name}`" for name in forbidden)
    note = f"These imports are not allowed, and code that needs them earns nothing: {listed}."
    return [*[Cell("markdown", note)] * bool(forbidden), Cell("code", _SETUP)]


def _code(master: Master, entry: MasterCell, solved: bool) -> str:
    """Apply Otter's solution markers."""
    lines = []
    opened = 0
    for number, line in enumerate(entry.cell.source.split("\n"), entry.line + 1):
        if not re.search(r"#\s*(\w+ )?SOLUTION\b", line):
            lines += [line] * (solved or not opened)
        elif (begin := _BEGIN.fullmatch(line)) and not opened:
            opened = number
            lines += [f"{begin[1]}raise NotImplementedError"] * (not solved and not begin[2])
        elif _END.fullmatch(line) and opened:
            opened = 0
        elif (inline := _INLINE.fullmatch(line)) and not opened:
            stub = f"{inline[2]} = ..." if inline[2] else "raise NotImplementedError"
            if solved or not inline[3]:
                lines.append(line.rpartition("#")[0].rstrip() if solved else inline[1] + stub)
        else:
            raise master.slip(number, "this solution marker is misspelt or out of place")
    if opened:
        raise master.slip(opened, "`# BEGIN SOLUTION` has no `# END SOLUTION` in its cell")
    source = "\n".join(lines).strip("\n")
    try:
        statements_of(source)
    except SyntaxError as error:
        raise master.slip(entry.line, f"without its solution, this cell has {error.msg}") from error
    return source
