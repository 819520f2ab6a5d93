"""The order in which one notebook's cells and tests run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...course.imported.given import definitions_in
from ...course.imported.model import Sheet, question_id
from ...suite import Test
from ...work import Cell, CellNote, Work


class Step(NamedTuple):
    number: int  # of the student's cell; 0 for one that they have deleted
    source: str
    tests: tuple[Test, ...] = ()  # run after it, besides those that it asks for


class Part(NamedTuple):
    """One notebook of a piece of work."""

    cells: Sequence[Cell]
    notes: Mapping[int, CellNote]
    offset: int = 0  # the number of cells before it


def parts_of(work: Work) -> dict[str, Part]:
    starts = sorted((number, note.opens) for number, note in work.cell_notes.items() if note.opens)
    ends = [*(number for number, _ in starts[1:]), len(work.cells) + 1]
    parts = {}
    for (start, name), end in zip(starts, ends, strict=True):
        own = {n - start + 1: note for n, note in work.cell_notes.items() if start <= n < end}
        parts[name] = Part(work.cells[start - 1 : end - 1], own, start - 1)
    return parts


def steps_of(sheet: Sheet, part: Part) -> Iterator[Step]:
    positions = _positions(sheet, part)
    restored = {number: name for name, number in positions.items() if name in sheet.locked}
    lost = _lost(sheet, positions, len(part.cells))
    for number, cell in enumerate([*part.cells, None], 1):
        for name in lost.get(number, ()):
            yield from _restored(sheet, name, 0)
        note = part.notes.get(number, CellNote())
        if number in restored:
            yield from _restored(sheet, restored[number], part.offset + number)
        elif cell and not note.is_ignored and (cell.kind == "code" or note.checks):
            asked = set(map(question_id, note.checks))
            tests = tuple(test for test in sheet.tests if test.question in asked)
            yield Step(part.offset + number, cell.source if cell.kind == "code" else "", tests)


def _handed_out(sheet: Sheet) -> dict[str, Cell]:
    """nbgrader's cells by id, in order."""
    notes = sorted(sheet.notes.items())
    return {note.grade_id: sheet.blank[number - 1] for number, note in notes if note.grade_id}


def _positions(sheet: Sheet, part: Part) -> dict[str, int]:
    """Of a repeated id the last counts. A cell that has lost its id is known by its text."""
    handed_out = _handed_out(sheet)
    notes = sorted(part.notes.items())
    found = {note.grade_id: number for number, note in notes if note.grade_id in handed_out}
    previous = 0
    for name, given in handed_out.items():
        if name not in found and name in sheet.locked and given.source.strip():
            for number in range(previous + 1, len(part.cells) + 1):
                is_alike = part.cells[number - 1].source.strip() == given.source.strip()
                if is_alike and number not in found.values():
                    found[name] = number
                    break
        previous = found.get(name, previous)
    return found


def _lost(sheet: Sheet, positions: dict[str, int], count: int) -> dict[int, list[str]]:
    """The locked cells that are gone, by the cell that they now stand before."""
    lost: dict[int, list[str]] = {}
    names = list(_handed_out(sheet))
    for index, name in enumerate(names):
        if name not in positions and name in sheet.locked:
            if name in sheet.graded:  # a test comes as late as it can, and given code as early
                later = (positions[each] for each in names[index:] if each in positions)
                before = next(later, count + 1)
            else:
                earlier = (positions[each] for each in names[index::-1] if each in positions)
                before = next(earlier, 0) + 1
            lost.setdefault(before, []).append(name)
    return lost


def _restored(sheet: Sheet, name: str, number: int) -> Iterator[Step]:
    cell = _handed_out(sheet)[name]
    tests = tuple(test for test in sheet.tests if test.question == sheet.graded.get(name))
    if tests:
        yield Step(0, definitions_in(cell.source), tests)
    elif cell.kind == "code":
        yield Step(number, cell.source)
