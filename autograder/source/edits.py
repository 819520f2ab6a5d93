"""What a small edit to a function is, and what is known of the function that it is made to."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from .slips import Slip


class Swap(NamedTuple):
    """Puts `new` in a field of `parent`, or at `position` in that field's list."""

    parent: ast.AST
    field: str
    position: int | None
    new: Any

    def exchange(self, new: Any) -> Any:
        if self.position is None:
            old = getattr(self.parent, self.field)
            setattr(self.parent, self.field, new)
        else:
            items = getattr(self.parent, self.field)
            old, items[self.position] = items[self.position], new
        return old


class Edit(NamedTuple):
    slip: Slip
    lines: tuple[int, ...]
    swaps: tuple[Swap, ...]
    odds: float  # higher is tried sooner

    @contextmanager
    def made(self) -> Iterator[None]:
        """The tree is changed in place, since copying it would cost more than compiling it."""
        undo = [(swap, swap.exchange(swap.new)) for swap in self.swaps]
        try:
            yield
        finally:
            for swap, old in reversed(undo):
                swap.exchange(old)


def together(edits: Sequence[Edit], odds: float) -> Edit:
    lines = tuple(sorted({line for edit in edits for line in edit.lines}))
    return Edit(edits[0].slip, lines, tuple(s for edit in edits for s in edit.swaps), odds)


class Value(NamedTuple):
    """All that is kept of a variable."""

    kind: str  # such as "int", "array 4" or "tuple 2"
    summary: object  # an integer's value, or an array's shape


@dataclass(frozen=True)
class Site:
    node: Any
    parent: Any
    field: str
    index: int | None
    statement: ast.stmt
    in_index: bool
    in_slice: bool

    def becomes(self, new: Any, slip: Slip, odds: float) -> Edit:
        located = ast.fix_missing_locations(ast.copy_location(new, self.node))
        swap = Swap(self.parent, self.field, self.index, located)
        return Edit(slip, (self.node.lineno,), (swap,), odds)


@dataclass
class Observed:
    """A function, and what its variables held when each of its lines first ran."""

    node: ast.FunctionDef
    failing: dict[int, dict[str, Value]]
    passing: dict[int, dict[str, Value]] = field(default_factory=dict)
    signatures: dict[str, list[str]] = field(default_factory=dict)  # of the notebook's functions
    wanted: str = ""  # an attribute that a check did not find

    @cached_property
    def sites(self) -> list[Site]:
        return list(_sites(self.node, "body", self.node, False, False))

    def values(self, statement: ast.stmt) -> dict[str, Value]:
        """Empty if it never ran."""
        return _at(self.failing, statement)

    def passing_values(self, statement: ast.stmt) -> dict[str, Value]:
        return _at(self.passing, statement)

    @cached_property
    def counters(self) -> list[str]:
        """The variables of its loops."""
        loops = (s.node for s in self.sites if isinstance(s.node, ast.For | ast.comprehension))
        names = (n.id for loop in loops for n in ast.walk(loop.target) if isinstance(n, ast.Name))
        return list(dict.fromkeys(names))

    @cached_property
    def assigned(self) -> set[str]:
        names = (site.node for site in self.sites if isinstance(site.node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}

    @cached_property
    def reads(self) -> dict[str, int]:
        counts: dict[str, int] = defaultdict(int)
        for site in self.sites:
            if name := variable(site.node):
                counts[name] += 1
        return counts


def variable(node: ast.AST) -> str:
    """The `x` or `self.x` that `node` reads, if it is no more than that."""
    match node:
        case ast.Name(name, ast.Load()):
            return name
        case ast.Attribute(ast.Name("self"), name, ast.Load()):
            return f"self.{name}"
    return ""


def reading(name: str) -> ast.expr:
    owner, _, attribute = name.partition(".")
    read = ast.Name(owner, ast.Load())
    return ast.Attribute(read, attribute, ast.Load()) if attribute else read


def _at(seen: dict[int, dict[str, Value]], statement: ast.stmt) -> dict[str, Value]:
    lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
    return next((seen[line] for line in lines if line in seen), {})


def _sites(
    parent: Any, name: str, statement: ast.stmt, in_index: bool, in_slice: bool
) -> Iterator[Site]:
    value = getattr(parent, name)
    in_index |= isinstance(parent, ast.Subscript) and name == "slice"
    in_slice |= isinstance(parent, ast.Slice)
    for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
        if not isinstance(node, ast.expr | ast.stmt | ast.keyword | ast.comprehension):
            continue
        own = node if isinstance(node, ast.stmt) else statement
        yield Site(node, parent, name, index, own, in_index, in_slice)
        if not isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr):
            for child in node._fields:
                if child not in ("annotation", "returns"):
                    yield from _sites(node, child, own, in_index, in_slice)
