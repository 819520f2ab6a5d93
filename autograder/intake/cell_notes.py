"""Read what Otter and nbgrader note in the metadata of a notebook's cells."""

import json
from contextlib import suppress

import msgspec
from msgspec import Struct

from ..work import CellNote
from .notebook import decode


class _Nbgrader(Struct):
    grade_id: str = ""


class _Otter(Struct):
    ignore: bool = False
    tests: tuple[str, ...] = ()


class _Metadata(Struct):
    nbgrader: _Nbgrader = msgspec.field(default_factory=_Nbgrader)
    otter: _Otter = msgspec.field(default_factory=_Otter)
    tags: tuple[str, ...] = ()


class _Cell(Struct):
    metadata: msgspec.Raw = msgspec.Raw(b"{}")


class _Notebook(Struct):
    cells: list[_Cell] = []


def read_notes(data: bytes) -> dict[int, CellNote]:
    """By the cell's number. What is damaged is passed over, and a script has none."""
    notes = {}
    for number, cell in enumerate(_cells(decode(data)), 1):
        with suppress(msgspec.ValidationError):
            found = msgspec.json.decode(cell.metadata, type=_Metadata)
            is_ignored = found.otter.ignore or "otter_ignore" in found.tags
            note = CellNote(found.nbgrader.grade_id, is_ignored, found.otter.tests)
            if note != CellNote():
                notes[number] = note
    return notes


def _cells(text: str) -> list[_Cell]:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(text, type=_Notebook).cells
    with suppress(ValueError, RecursionError):  # Jupyter writes NaN, which strict JSON forbids
        strict = json.dumps(json.loads(text, strict=False, parse_constant=str))
        return msgspec.json.decode(strict, type=_Notebook).cells
    return []
