"""Which of a name's definitions stands: the last, unless it is blank or Jupyter never runs it.

Such a draft still counts if there is no other, so an error above an answer costs nothing.
"""

from collections.abc import Collection, Mapping

from .cells import CellStatement
from .magics import binds_nothing


class Drafts:
    def __init__(
        self,
        cells: Mapping[int, str],
        graded: frozenset[str],
        blanks: Collection[str],
        reused: Collection[str],
    ) -> None:
        """`blanks` holds the outlines of the template's unanswered definitions.

        A second definition of a name that is `reused` is no draft, but another question's answer.
        """
        self._reused = reused
        self._cells = cells
        self._graded = graded
        self._blanks = blanks
        self._standing: dict[str, CellStatement] = {}  # of answers, functions and classes
        self._unavailable = {"input"}  # names that work on the student's machine, but not here
        # By cell, why Jupyter binds nothing more of it.
        self._unreached = {n: "`%%timeit` keeps nothing" for n in cells if binds_nothing(cells[n])}

    def objection(self, statement: CellStatement) -> str:
        """What to tell the student, if `statement` must not be run."""
        for name in sorted(statement.binds.difference(self._reused) & self._standing.keys()):
            earlier, why = self._standing[name], self._unreached.get(statement.cell)
            if self._is_blank(statement):
                why = "it is the blank one from the template"
            if why and not self._is_blank(earlier):
                return f"This was not used: {why}. The `{name}` of cell {earlier.cell} stands."
        return ""

    def note(self, statement: CellStatement, error: type[BaseException] | None) -> None:
        """How running `statement` ended."""
        names = statement.reading.names
        if error is None:
            defined = names if statement.is_declaration else names & self._graded
            self._standing.update(dict.fromkeys(defined, statement))
        elif issubclass(error, ImportError | OSError) or statement.uses & self._unavailable:
            self._unavailable |= names  # the student may have a package, a file or more time
        else:
            why = f"the cell stops at the error on line {statement.node.lineno}"
            self._unreached.setdefault(statement.cell, why)

    def _is_blank(self, statement: CellStatement) -> bool:
        text = self._cells[statement.cell]
        has_placeholder = "NotImplementedError" in text or "= ..." in text
        return has_placeholder and statement.outline() in self._blanks
