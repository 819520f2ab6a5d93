"""Read a notebook of the course's own."""

import warnings
from pathlib import Path
from typing import Any

import nbformat

from ...errors import UserError
from ...intake.cell_notes import read_notes
from ...intake.notebook import read_cells
from ...work import Cell, CellNote


def read_notebook(path: Path) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise UserError(f"{path} cannot be read as a notebook: {error}") from error
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if not language.lower().startswith("python"):
        raise UserError(f"{path} is in {language}, and only Python can be graded.")
    return notebook


def cells_and_notes(path: Path) -> tuple[tuple[Cell, ...], dict[int, CellNote]]:
    data = path.read_bytes()
    return read_cells(data, path.name), read_notes(data)
