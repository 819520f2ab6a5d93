"""Find and read the submissions to an imported assignment."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from ...errors import Unreadable
from ...intake.cell_notes import read_notes
from ...intake.discover import discover, discover_one
from ...intake.expected import Expected
from ...intake.files import printable
from ...intake.load import load
from ...intake.submission import Submission
from ...limits import Limits
from ...work import Cell, CellNote, Image, Work
from ..images import images_in
from .answers import answer_cells
from .model import Sheet, Suite


def find_submissions(
    paths: Sequence[Path], suite: Suite, limits: Limits, exclude: Sequence[Path]
) -> list[Submission]:
    """nbgrader collects into `submitted/STUDENT/ASSIGNMENT/`, beside other assignments' work."""
    found, others = [], []
    for path in paths:
        folders = [f for f in sorted(path.glob(f"[!.]*/{suite.name}")) if f.is_dir()]
        if folders and suite.tool == "nbgrader":
            found += [_collected(folder, limits) for folder in folders]
        else:
            others.append(path)
    if others:
        found += discover(others, limits, exclude, assignment=suite.sheets[0].name)
    return found


def _collected(folder: Path, limits: Limits) -> Submission:
    submission = discover_one(folder, limits)
    student, source = printable(folder.parent.name), printable(str(folder.resolve().parents[1]))
    submission = replace(submission, student=student, source=source, among_others=True)
    stamp = folder / "timestamp.txt"
    if not stamp.is_file():
        return submission
    text = stamp.read_bytes()[:100].decode(errors="replace").strip()
    time, _, zone = text.rpartition(" ")
    with suppress(ValueError, KeyError, OSError):
        submitted_at = datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(zone))
        return replace(submission, submitted_at=submitted_at)
    return replace(submission, unread_time=text)


def read_work(
    submission: Submission, suite: Suite, limits: Limits, expected: Callable[[Sheet], Expected]
) -> Work:
    works, causes = {}, []
    for sheet in suite.sheets:
        try:
            works[sheet.name] = _read_sheet(submission, suite, sheet, expected(sheet), limits)
        except Unreadable as cause:
            causes.append(f"{sheet.name}: {cause}" if len(suite.sheets) > 1 else str(cause))
    if not works:
        raise Unreadable(" ".join(causes))
    work = joined(works)
    return replace(work, notes=(*causes, *work.notes))


def joined(works: Mapping[str, Work]) -> Work:
    """Several notebooks as one piece of work. The first cell of each is noted with its name."""
    cells: list[Cell] = []
    notes: dict[int, CellNote] = {}
    for name, work in works.items():
        notes |= {len(cells) + number: note for number, note in work.cell_notes.items()}
        notes[len(cells) + 1] = replace(work.cell_notes.get(1, CellNote()), opens=name)
        cells += work.cells or [Cell("markdown", "")]
    return Work(
        ", ".join(work.filename for work in works.values()),
        tuple(cells),
        {name: source for work in works.values() for name, source in work.helpers.items()},
        tuple(note for work in works.values() for note in work.notes),
        {key: images for work in works.values() for key, images in work.images.items()},
        notes,
    )


def _read_sheet(
    submission: Submission, suite: Suite, sheet: Sheet, expected: Expected, limits: Limits
) -> Work:
    notes: dict[int, CellNote] = {}

    def read_more(cells: Sequence[Cell], data: bytes) -> dict[str, tuple[Image, ...]]:
        notes.update(read_notes(data))
        return images_in(cells, data, answer_cells(sheet, cells, notes))

    def may_be_it(filename: str) -> bool:
        """Unless it bears the name of another of the assignment's notebooks."""
        stem = filename.rpartition("/")[2]
        return not any(name in stem for name in suite.notebooks if name not in sheet.name)

    work = load(submission, expected, limits, read_more, may_be_it)
    return replace(work, cell_notes=notes)
