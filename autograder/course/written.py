"""The visible marker above a written answer, and finding the answer under it again."""

import re
from collections.abc import Sequence

from ..work import Cell

_PLACEHOLDER = "Replace this line with your answer."
# Editors and exports restyle emphasis, escape underscores and drop backticks.
_MARKER = re.compile(r"your answer to[ `*]+([a-z][a-z0-9_\\]*)[ `*]*:[*_]*", re.IGNORECASE)
_UNANSWERED = re.compile(rf"[*_]{{0,3}}{re.escape(_PLACEHOLDER)}[*_]{{0,3}}")


def answer_cell(question_id: str, answer: str = f"*{_PLACEHOLDER}*") -> Cell:
    return Cell("markdown", f"**Your answer to `{question_id}`:**\n\n{answer}")


def openings(template: Sequence[Cell]) -> frozenset[str]:
    """The first line of each of the blank notebook's cells."""
    return frozenset(cell.source.partition("\n")[0].strip() for cell in template) - {""}


def marked_question(text: str) -> str:
    """The id in the first marker of `text`, or "" if it has none."""
    marker = _MARKER.search(text) if "answer to" in text.lower() else None  # much the quicker
    return _question_id(marker) if marker else ""


def _question_id(marker: re.Match[str]) -> str:
    return marker[1].replace("\\", "").lower()


def find_answers(
    cells: Sequence[Cell], ids: Sequence[str], ends: frozenset[str]
) -> dict[str, str | None]:
    """Each answer runs from its marker to the next marker, or to a line among `ends`."""
    pieces: dict[str, list[str]] = {}
    current: list[str] | None = None
    for cell in cells:
        if current is None and not _MARKER.search(cell.source):
            continue
        for line in [*cell.source.split("\n"), ""]:
            if marker := _MARKER.search(line):
                # A copied cell repeats its marker. Both texts are kept, so that neither is lost.
                current = pieces.setdefault(_question_id(marker), [])
                line = line[marker.end() :]
            elif line.strip() in ends:
                current = None
            if current is not None:
                current.append(f"    {line}" if cell.kind == "code" and line else line)
    texts = {name: _UNANSWERED.sub("", "\n".join(lines)) for name, lines in pieces.items()}
    return {name: texts[name].strip() if name in texts else None for name in ids}
