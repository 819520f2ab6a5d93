"""Read what Otter and nbgrader note in the metadata of a notebook's cells."""

from contextlib import suppress

import msgspec
from msgspec import Struct

from ..work import CellNote
from .notebook import json_cells


class _Nbgrader(Struct):
    grade_id: str = ""


class _Otter(Struct):
    ignore: bool = False
    tests: tuple[str, ...] = ()


class _Metadata(Struct):
    nbgrader: _Nbgrader = msgspec.field(default_factory=_Nbgrader)
    otter: _Otter = msgspec.field(default_factory=_Otter)
    tags: tuple[str, ...] = ()


def read_notes(data: bytes) -> dict[int, CellNote]:
    """By the cell's number. What is damaged is passed over, and a script has none."""
    notes = {}
    for number, cell in enumerate(json_cells(data), 1):
        with suppress(ValueError):
            found = msgspec.convert(cell.get("metadata", {}), _Metadata)
            is_ignored = found.otter.ignore or "otter_ignore" in found.tags
            note = CellNote(found.nbgrader.grade_id, is_ignored, found.otter.tests)
            if note != CellNote():
                notes[number] = note
    return notes
