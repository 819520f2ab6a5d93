"""A cell's statements, each of which is run, or left out, by itself."""

import ast
import copy
from collections.abc import Collection, Iterable
from typing import Any

from .magics import binds_nothing, parse_cell
from .statement import Statement

_FAILED = "_a_statement_failed"


class CellStatement(Statement):
    def __init__(self, node: ast.stmt, cell: int, index: int) -> None:
        super().__init__(node)
        self.cell, self.index = cell, index
        self.has_run = False

    def stepping_over_errors(self, methods: Collection[str]) -> "CellStatement":
        """A copy in which `methods` go on after a statement that fails, and then return None.

        So a method that crashes still stores whatever it can for the next one.
        """
        root = copy.deepcopy(self.node)
        for node in list(ast.walk(root)):
            if isinstance(node, ast.FunctionDef) and node.name in methods:
                node.body = [*ast.parse(f"{_FAILED} = False").body, *map(_guarded, node.body)]
        return CellStatement(root, self.cell, self.index)


def statements_of_cell(number: int, text: str, graded: frozenset[str]) -> list[CellStatement]:
    nodes = one_name_each(parse_cell(text, f"<cell {number}>"))
    statements = [CellStatement(node, number, index) for index, node in enumerate(nodes)]
    if binds_nothing(text):  # these may still supply an answer that is nowhere else
        return [each for each in statements if each.only_defines or each.binds & graded]
    return statements


def one_name_each(nodes: Iterable[ast.stmt]) -> list[ast.stmt]:
    """In `import a, b` or `from m import a, b`, a missing `a` must not cost `b`."""
    found: list[ast.stmt] = []
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                found.append(single)
        else:
            found.append(node)
    return found


def _guarded(statement: ast.stmt) -> ast.stmt:
    guard: Any = ast.parse(f"try: pass\nexcept Exception: {_FAILED} = True").body[0]
    guard.body = [statement]
    for node in ast.walk(statement):
        if isinstance(node, ast.Return) and node.value:
            choice: Any = ast.parse(f"None if {_FAILED} else _", mode="eval").body
            choice.orelse, node.value = node.value, choice
    return guard  # type: ignore[no-any-return]
