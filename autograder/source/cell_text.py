"""Point into a notebook's text from the trusted side, which searches it but never parses it."""

import re
from collections.abc import Sequence
from functools import cached_property

from ..results import CELL_LOST, MAX_TEXT, Place, Problem
from ..work import Cell
from .text import defined_names, letters

_IMPORTS_ALL = re.compile(r"from [\w.]+ import \*")
_SHORTEST_RESPELT = 4  # `N` and `n` are two names


class CellText:
    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells = cells

    def place(self, number: int, line: int) -> Place | None:
        if not 0 < number <= len(self._cells) or not 0 < line < 2**31:
            return None
        source = self._cells[number - 1].source.split("\n", line)[line - 1 : line] or [""]
        return Place(f"cell {number}", line, source[0][:MAX_TEXT].strip())

    def last_set(self, name: str) -> Place | None:
        found = self._definitions.get(("code", name))
        return self.place(*found) if found else None

    def why_undefined(
        self, name: str, problems: Sequence[Problem]
    ) -> tuple[str, Place | None] | None:
        """What went wrong with the last cell that looks as if it defines `name`."""
        for kind in ("code", "markdown"):
            if (found := self._definitions.get((kind, name))) is None:
                continue
            number, line = found
            if kind == "markdown":
                return f"cell {number} is Markdown, not code", self.place(number, line)
            for problem in (p for p in problems if p.place.origin == f"cell {number}"):
                if problem.message.startswith(CELL_LOST) or problem.place.line == line:
                    said = problem.message.removeprefix(CELL_LOST)
                    return f"{problem.place} failed: {said}", problem.place
        if respelt := self._respelt(name):
            return respelt
        if ("code", name) not in self._definitions:
            for problem in problems:
                if _IMPORTS_ALL.match(problem.place.source):
                    return f"{problem.place} failed: {problem.message}", problem.place
        return None

    def _respelt(self, name: str) -> tuple[str, Place | None] | None:
        if len(name) < _SHORTEST_RESPELT or ("code", name) in self._definitions:
            return None
        for (kind, other), (number, line) in self._definitions.items():
            if kind == "code" and letters(other) == letters(name):
                return f"cell {number} spells it `{other[:MAX_TEXT]}`", self.place(number, line)
        return None

    @cached_property
    def _definitions(self) -> dict[tuple[str, str], tuple[int, int]]:
        return {
            (cell.kind, name): (number, line)
            for number, cell in enumerate(self._cells, 1)
            for name, line in defined_names(cell.source, imports=True).items()
        }
