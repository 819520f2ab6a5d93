"""Read nbgrader's source notebooks, by the rules that its own code applies."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...errors import UserError
from ...suite import Test
from ...work import Cell
from ..model import Question
from .beside import copy_all, copy_mentioned
from .model import Sheet, Suite, as_markdown, automatic, manual, question_id
from .notebooks import cells_and_notes, read_notebook

_CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
_TEXT_STUB = "YOUR ANSWER HERE"


def is_source(notebook: Any) -> bool:
    return any(_flags(cell).get("grade") or _flags(cell).get("task") for cell in notebook.cells)


def read_sources(paths: Sequence[Path], files: Path) -> Suite:
    """The notebooks of one assignment. What lies beside them is copied into `files`."""
    sheets, questions = [], []
    for path in paths:
        sheet, own = _read(path, f"{path.stem}." if len(paths) > 1 else "")
        sheets.append(sheet)
        questions += own
    if not questions:
        raise UserError(f"{paths[0]} has no cell that nbgrader grades.")
    folder = paths[0].parent
    if folder.parent.name == "source":  # nbgrader releases all of it
        copy_all(folder, files)
    else:
        cells = [cell for sheet in sheets for cell in sheet.solved or sheet.blank]
        copy_mentioned(folder, cells, (t.source for sheet in sheets for t in sheet.tests), files)
    notebooks = tuple(path.stem for path in sorted(folder.glob("*.ipynb")))
    return Suite("nbgrader", folder.name, tuple(sheets), tuple(questions), notebooks=notebooks)


def _read(path: Path, prefix: str) -> tuple[Sheet, list[Question]]:
    notebook = read_notebook(path)
    solved, notes = cells_and_notes(path)
    blank, tests, questions = [], [], []
    graded: dict[str, str] = {}
    locked = set()
    for number, (cell, raw) in enumerate(zip(solved, notebook.cells, strict=True), 1):
        flags = _flags(raw)
        name = flags.get("grade_id", "")
        if re.search(r"(?m)^\s*#+ *(HASHED )?AUTOTEST\b", cell.source):
            raise UserError(f"{path}, cell {number}: nbgrader's AUTOTEST cannot be graded here.")
        blank.append(_released(cell, bool(flags.get("solution"))))
        if (flags.get("locked") or flags.get("grade")) and not flags.get("solution"):
            locked.add(name)
        if not (flags.get("grade") or flags.get("task")):
            continue
        if not name or name in graded or flags.get("points") is None:
            raise UserError(f"{path}, cell {number}: it needs its points, and an id of its own.")
        key = graded[name] = question_id(prefix + name)
        points = float(flags["points"])
        if flags.get("solution"):
            above = [each.source for each in solved[: number - 1] if each.kind == "markdown"]
            prompt = above[-1] if above else ""
            questions.append(manual(key, name, points, prompt, as_markdown(cell)))
        elif cell.kind == "markdown":
            scheme = re.search(r"(?s)BEGIN MARK SCHEME[^\n]*(.*?)[^\n]*END MARK", cell.source)
            model = scheme[1].strip() if scheme else ""
            questions.append(manual(key, name, points, blank[-1].source, model))
        else:
            if re.search(r"(?m)^\s*\w+ *= *!|\A%%(bash|sh|script)\b", cell.source):
                raise UserError(f"{path}, cell {number}: a test cannot run a shell command here.")
            lines = enumerate(cell.source.split("\n"), 1)
            hidden_from = next((n for n, line in lines if "BEGIN HIDDEN TESTS" in line), None)
            tests.append(Test(key, name, "cell", cell.source, points, hidden_from))
            questions.append(automatic(key, name, points))
    # A released notebook will do too, but it has no solutions to go by.
    has_solutions = not any("# YOUR CODE HERE" in cell.source for cell in solved)
    sheet = Sheet(
        path.stem,
        tuple(tests),
        blank=tuple(blank),
        solved=solved if has_solutions else (),
        notes=notes,
        solved_notes=notes,
        graded=graded,
        locked=frozenset(locked),
    )
    return sheet, questions


def _flags(cell: Any) -> dict[str, Any]:
    return dict(cell.metadata.get("nbgrader", {}))


def _released(cell: Cell, is_solution: bool) -> Cell:
    stub = _CODE_STUB if cell.kind == "code" else _TEXT_STUB
    source = _replaced(cell.source, "SOLUTION", stub)
    if is_solution and source == cell.source and stub.partition("\n")[0] not in source:
        source = stub
    return Cell(cell.kind, _replaced(_replaced(source, "HIDDEN TESTS", ""), "MARK SCHEME", ""))


def _replaced(source: str, region: str, stub: str) -> str:
    lines, is_inside = [], False
    for line in source.split("\n"):
        if f"BEGIN {region}" in line:
            is_inside = True
            indent = line[: len(line) - len(line.lstrip())]
            lines += [indent + each for each in stub.splitlines()]
        elif f"END {region}" in line:
            is_inside = False
        elif not is_inside:
            lines.append(line)
    return "\n".join(lines)
