"""Where a notebook is done with a question, which matters if its answers are values."""

import ast
from collections.abc import Collection, Sequence

from msgspec import Struct

from .cells import CellStatement
from .statement import Statement

_CHANGING_METHODS = {
    *("append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "add"),
    *("discard", "update", "setdefault", "fit", "partial_fit", "fill", "append_column", "relabel"),
}


class Answer(Struct, frozen=True):
    question: str
    names: tuple[str, ...]
    is_kept: bool  # whether checks see it as it was at its place, and not as the last cell left it
    is_reused: bool  # whether the master's later cells give these names other values
    cell: int = 0  # after which it is checked; 0 if the notebook does not show that


def changes(statement: Statement, names: Collection[str]) -> bool:
    """Whether it plainly gives one of `names` another value, or changes that in place."""
    if not statement.binds.isdisjoint(names):
        return True
    if statement.is_declaration or statement.uses.isdisjoint(names):
        return False
    for node in ast.walk(statement.node):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            is_in_place = any(keyword.arg == "inplace" for keyword in node.keywords)
            is_changing = is_in_place or node.func.attr in _CHANGING_METHODS
            if is_changing and _root(node.func) in names:
                return True
    return False


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")


class Places:
    """A place is a number of statements, counted from the top."""

    def __init__(
        self,
        statements: Sequence[CellStatement],
        answers: Sequence[Answer],
        headings: Sequence[int],
    ) -> None:
        """`headings` are the cells at which questions start."""
        self._statements = statements
        self._answers = answers
        self._headings = headings

    def kept_at(self, answer: Answer) -> int:
        """Where it is checked, if its names are reused. Else where its last section ends.

        So a later question may change a table in place, and a student may answer again lower down.
        """
        if not answer.is_kept or not answer.cell:
            return len(self._statements)
        if answer.is_reused:
            return self._after(answer.cell)
        afresh = (s.cell + 1 for s in self._statements if (s.binds - s.uses) & {*answer.names})
        earliest = max([answer.cell, *afresh])
        later = [cell for cell in self._headings if cell >= earliest]
        return self._after(later[0]) if later else len(self._statements)

    def replaced_at(self, answer: Answer) -> int:
        """The earliest place at which it is surely finished, so that all that uses it follows."""
        end, checked = self.kept_at(answer), self._after(answer.cell)
        if answer.is_reused and answer.cell:
            return end
        above = enumerate(self._statements[:end], 1)
        last = max((place for place, each in above if changes(each, answer.names)), default=0)
        others = {name for other in self._answers for name in other.names} - set(answer.names)
        # Up to its check, a call may have changed it in a way that does not show.
        is_alone = not any(each.binds & others for each in self._statements[last:checked])
        return checked if last <= checked <= end and is_alone else last

    def is_used_after(self, place: int, answer: Answer) -> bool:
        """Also by a function that is defined higher up, and may be called later."""
        later = self._statements[place:]
        functions = (each for each in self._statements if each.is_declaration and later)
        return any(not each.uses.isdisjoint(answer.names) for each in (*later, *functions))

    def _after(self, cell: int) -> int:
        return sum(statement.cell <= cell for statement in self._statements)
