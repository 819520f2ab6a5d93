"""Find and read the submissions to an imported assignment."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from ...errors import Unreadable
from ...intake.cell_notes import read_notes
from ...intake.discover import discover, discover_one
from ...intake.files import printable
from ...intake.load import load
from ...intake.submission import Submission
from ...work import Cell, CellNote, Image, Work
from ..images import images_in
from .answers import answer_cells
from .assignment import Imported
from .model import Sheet


def find_submissions(
    paths: Sequence[Path], assignment: Imported, exclude: Sequence[Path]
) -> list[Submission]:
    """nbgrader collects into `submitted/STUDENT/ASSIGNMENT/`, beside other assignments' work."""
    found, others = [], []
    for path in paths:
        folders = [f for f in sorted(path.glob(f"[!.]*/{assignment.name}")) if f.is_dir()]
        if folders and assignment.suite.tool == "nbgrader":
            found += [_collected(folder, assignment) for folder in folders]
        else:
            others.append(path)
    if others:
        name = assignment.suite.sheets[0].name
        found += discover(others, assignment.limits, exclude, assignment=name)
    return found


def _collected(folder: Path, assignment: Imported) -> Submission:
    submission = discover_one(folder, assignment.limits)
    student, source = printable(folder.parent.name), printable(str(folder.resolve().parents[1]))
    submission = replace(submission, student=student, source=source, among_others=True)
    if not (stamp := folder / "timestamp.txt").is_file():
        return submission
    text = stamp.read_bytes()[:100].decode(errors="replace").strip()
    time, _, zone = text.rpartition(" ")
    with suppress(ValueError, KeyError, OSError):
        submitted_at = datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(zone))
        return replace(submission, submitted_at=submitted_at)
    return replace(submission, unread_time=text)


def read_work(submission: Submission, assignment: Imported) -> Work:
    """Several notebooks become one piece of work, in which each one's first cell is noted."""
    sheets = assignment.suite.sheets
    cells: list[Cell] = []
    notes: dict[int, CellNote] = {}
    works, causes = [], []
    for sheet in sheets:
        try:
            work = _read_sheet(submission, assignment, sheet)
        except Unreadable as cause:
            causes.append(f"{sheet.name}: {cause}" if sheets[1:] else str(cause))
            continue
        notes |= {len(cells) + number: note for number, note in work.cell_notes.items()}
        notes[len(cells) + 1] = replace(work.cell_notes.get(1, CellNote()), opens=sheet.name)
        cells += work.cells or [Cell("markdown", "")]
        works.append(work)
    if not works:
        raise Unreadable(" ".join(causes))
    return Work(
        ", ".join(work.filename for work in works),
        tuple(cells),
        {name: source for work in works for name, source in work.helpers.items()},
        (*causes, *(note for work in works for note in work.notes)),
        {key: images for work in works for key, images in work.images.items()},
        notes,
    )


def _read_sheet(submission: Submission, assignment: Imported, sheet: Sheet) -> Work:
    notes: dict[int, CellNote] = {}

    def read_more(cells: Sequence[Cell], data: bytes) -> dict[str, tuple[Image, ...]]:
        notes.update(read_notes(data))
        return images_in(cells, data, answer_cells(sheet, cells, notes))

    def may_be_it(filename: str) -> bool:
        """Unless it bears the name of another of the assignment's notebooks."""
        stem = filename.rpartition("/")[2]
        siblings = assignment.siblings(sheet)
        return not any(name in stem for name in siblings if name not in sheet.name)

    expected = assignment.expected(sheet)
    work = load(submission, expected, assignment.limits, read_more, may_be_it)
    return replace(work, cell_notes=notes)
