"""Find the answers to an imported assignment's manual questions."""

import re
from collections.abc import Mapping, Sequence

from ...work import Cell, CellNote
from .model import Sheet, as_markdown

_EDGE = re.compile(r"<!-- (BEGIN|END) QUESTION -->")


def answer_cells(
    sheet: Sheet, cells: Sequence[Cell], notes: Mapping[int, CellNote]
) -> dict[str, list[int]]:
    """The numbers of each manual question's cells."""
    found = {}
    tested = {test.question for test in sheet.tests}
    numbers = {note.grade_id: number for number, note in sorted(notes.items())}
    for name, question in sheet.graded.items():
        if question in tested or name not in numbers:
            continue
        found[question] = [numbers[name]]
        if name in sheet.locked:  # a task, which is answered in any cells down to the next one
            later = [n for key, n in numbers.items() if key in sheet.graded and n > numbers[name]]
            found[question] = [*range(numbers[name] + 1, min(later, default=len(cells) + 1))]
    blocks, prompts = _blocks(cells), _blocks(sheet.blank)
    for position, question in enumerate(sheet.blocks):
        if len(blocks) == len(sheet.blocks):
            found[question] = blocks[position]
        elif position < len(prompts) and prompts[position]:
            prompt = _bare(sheet.blank[prompts[position][0] - 1].source)
            alike = [b for b in blocks if b and _bare(cells[b[0] - 1].source).startswith(prompt)]
            if alike:
                found[question] = alike[0]
    return {question: own for question, own in found.items() if question}


def find_answers(
    sheet: Sheet, cells: Sequence[Cell], notes: Mapping[int, CellNote]
) -> dict[str, str]:
    """What each one's cells hold, less what was handed out."""
    given = {_bare(cell.source) for cell in sheet.blank}
    answers = {}
    for question, numbers in answer_cells(sheet, cells, notes).items():
        own = (Cell(cells[n - 1].kind, _bare(cells[n - 1].source)) for n in numbers)
        answers[question] = "\n\n".join(as_markdown(c) for c in own if c.source not in {"", *given})
    return answers


def _bare(source: str) -> str:
    return _EDGE.sub("", source).strip()


def _blocks(cells: Sequence[Cell]) -> list[list[int]]:
    """Otter's. Each ends at the top of the cell that follows it."""
    blocks: list[list[int]] = []
    is_open = False
    for number, cell in enumerate(cells, 1):
        edges = _EDGE.findall(cell.source) if cell.kind == "markdown" else []
        for edge in edges:
            is_open = edge == "BEGIN"
            if is_open:
                blocks.append([])
        if is_open:
            blocks[-1].append(number)
    return blocks
