"""Find the template's question headings and check cells in a student's notebook."""

import re
from collections.abc import Sequence

from ..work import Cell

CHECK = re.compile(r"""^grader\.check\(["']([\w.-]+)["']\)""", re.MULTILINE)
_LABEL = re.compile(r"^(?:# )?\*Question `(\w+)`, ", re.MULTILINE)  # a script has it in a comment


class Landmarks:
    def __init__(self, cells: Sequence[Cell]) -> None:
        self._labels: dict[str, int] = {}
        self._checks: dict[str, list[int]] = {}
        for number, cell in enumerate(cells, 1):
            if "*Question" in cell.source:
                for question in _LABEL.findall(cell.source):
                    self._labels.setdefault(question, number)
            if cell.kind == "code" and "grader.check" in cell.source:
                for question in CHECK.findall(cell.source):
                    self._checks.setdefault(question, []).append(number)
        self.headings = tuple(sorted(self._labels.values()))

    def checked(self, question: str) -> int:
        """The cell that ends it: its check, or else the next heading. 0 if unknown."""
        checks = self._checks.get(question, [])
        if start := self._labels.get(question):
            end = next((cell for cell in self.headings if cell > start), 0)
            own = [cell for cell in checks if cell >= start and (not end or cell <= end)]
            return own[-1] if own else end
        return checks[0] if checks else 0

    def span(self, question: str) -> tuple[int, int]:
        """The cells of its heading and of its end. Counted from 0, its own lie between the two."""
        return self._labels.get(question, 0), self.checked(question)
