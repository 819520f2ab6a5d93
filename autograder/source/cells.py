"""A cell's statements, each of which is run, or left out, by itself."""

import ast
import copy
from collections.abc import Collection
from typing import Any

from .magics import binds_nothing, parse_cell
from .statement import Statement

_FAILED = "_a_statement_failed"


class CellStatement(Statement):
    def __init__(self, node: ast.stmt, cell: int, index: int) -> None:
        super().__init__(node)
        self.cell, self.index = cell, index
        self.has_run = False
        self.was_stopped = False  # by a limit, in an earlier sandbox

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
    nodes: list[ast.stmt] = []
    for node in parse_cell(text, f"<cell {number}>"):
        if isinstance(node, ast.Import):  # in `import a, b`, a missing `a` must not cost `b`
            nodes += [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
        else:
            nodes.append(node)
    statements = [CellStatement(node, number, index) for index, node in enumerate(nodes)]
    if binds_nothing(text):  # these may still supply an answer that is nowhere else
        return [each for each in statements if each.only_defines or each.binds & graded]
    return statements


def _guarded(statement: ast.stmt) -> ast.stmt:
    guard: Any = ast.parse(f"try: pass\nexcept Exception: {_FAILED} = True").body[0]
    guard.body = [statement]
    for node in ast.walk(statement):
        if isinstance(node, ast.Return) and node.value:
            choice: Any = ast.parse(f"None if {_FAILED} else _", mode="eval").body
            choice.orelse, node.value = node.value, choice
    return guard  # type: ignore[no-any-return]
