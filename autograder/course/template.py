"""Turn a master into the cells of the student's notebook, blank or solved."""

from collections.abc import Sequence

from ..work import Cell
from .master import Master
from .solution_markers import apply_markers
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


def notebook_cells(master: Master, forbidden: Sequence[str], *, solved: bool) -> tuple[Cell, ...]:
    questions = {question.id: question for question in master.questions}
    cells: list[Cell] = []
    first_code = next((entry for entry in master.cells if entry.cell.kind == "code"), None)
    for position, entry in enumerate(master.cells):
        if entry is first_code:
            cells += _opening(forbidden)
        if question_id := entry.tags.question:
            heading, _, text = entry.cell.source.partition("\n")
            points = questions[question_id].points
            unit = "point" if points == 1 else "points"
            label = f"*Question `{question_id}`, {points:g} {unit}*"
            cells.append(Cell("markdown", f"{heading}\n\n{label}\n\n{text.strip()}".strip()))
        elif question_id := entry.tags.model_answer:
            model = questions[question_id].model_answer
            cells.append(answer_cell(question_id, model) if solved else answer_cell(question_id))
        elif entry.cell.kind == "code":
            source = apply_markers(entry.cell.source, master.path, entry.line + 1, solved=solved)
            cells.append(Cell("code", source.strip("\n")))
        else:
            cells.append(entry.cell)
        for ready, section in master.sections.items():
            if section.checked == position:
                cells.append(Cell("code", f'grader.check("{ready}")'))
    return (*cells, *_CLOSING)


def _opening(forbidden: Sequence[str]) -> list[Cell]:
    listed = ", ".join(f"`{name}`" for name in forbidden)
    note = f"These imports are not allowed, and code that needs them earns nothing: {listed}."
    setup = Cell("code", _SETUP)
    return [Cell("markdown", note), setup] if forbidden else [setup]
