"""Every small edit that is worth trying on a function: to statements, and to twin lines at once."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from .edits import Edit, Observed, Site, Swap, reading, together, variable
from .expression_edits import expression_edits, factors, suits, times
from .slips import Slip

_MOST_TWINS = 6
_WHOLE_FUNCTION = {Slip.DIVISION, Slip.EMPTY_SLICE, Slip.START_VALUE, Slip.DTYPE}


def function_edits(function: Observed) -> list[Edit]:
    found: list[Edit] = []
    twins: dict[object, list[Edit]] = defaultdict(list)
    for site in function.sites:
        if not function.values(site.statement):
            continue
        if isinstance(site.node, ast.stmt):
            edits = list(_statement_edits(function, site))
        else:
            edits = list(expression_edits(function, site))
            if isinstance(site.statement, ast.If):
                # Any edit that makes it always true, or never, would do as well as the right one.
                edits = [edit._replace(slip=Slip.CONDITION) for edit in edits]
        found += edits
        for edit in edits:
            for key in _twin_keys(site, edit):
                twins[key].append(edit)
    for group in twins.values():
        places = {(id(s.parent), s.field, s.position) for edit in group for s in edit.swaps}
        are_apart = len(places) == sum(len(edit.swaps) for edit in group)
        if 1 < len(group) <= _MOST_TWINS and are_apart:
            found.append(together(group, min(edit.odds for edit in group) - 0.1))
    return [*found, *_counter_edits(function)]


def _twin_keys(site: Site, edit: Edit) -> Iterator[object]:
    """Edits with the same key mend the same slip, made for the height and again for the width."""
    new = edit.swaps[0].new
    if edit.slip in _WHOLE_FUNCTION:
        yield edit.slip, type(new), getattr(new, "value", None)
    elif edit.slip in (Slip.ORDER, Slip.CONDITION) or isinstance(new, list | str | None):
        return
    else:
        # What it puts in, other than what it keeps of the old.
        kept = {id(node) for node in ast.walk(site.node)}
        added = tuple(_word(node) for node in ast.walk(new) if id(node) not in kept)
        side = new is getattr(site.node, "left", None)
        change = edit.slip, added, side
        yield change, _outline(site.statement), _position(site)
        if isinstance(site.node, ast.Constant) or variable(site.node):
            yield change, _word(site.node), id(site.statement)
            yield change, _word(site.node)


def _word(node: ast.AST) -> object:
    return variable(node) or (node.value if isinstance(node, ast.Constant) else type(node))


def _outline(statement: ast.stmt) -> tuple[type, ...]:
    if not hasattr(statement, "outline"):
        head = statement.iter if isinstance(statement, ast.For) else statement
        statement.outline = tuple(map(type, ast.walk(head)))  # type: ignore[attr-defined]
    return statement.outline  # type: ignore[attr-defined, no-any-return]


def _position(site: Site) -> int:
    statement = site.statement
    head = statement.iter if isinstance(statement, ast.For) else statement
    return next((n for n, node in enumerate(ast.walk(head)) if node is site.node), -1)


def _counter_edits(function: Observed) -> Iterator[Edit]:
    """A counter may lack the same factor wherever it is used to find a position."""
    uses: dict[str, list[Site]] = defaultdict(list)
    for site in function.sites:
        name, values = variable(site.node), function.values(site.statement)
        is_scaled = isinstance(getattr(site.parent, "op", None), ast.Mult)
        if name in function.counters and name in values and not is_scaled:
            is_sum = isinstance(site.parent, ast.BinOp)
            if (
                site.in_slice
                or (is_sum and site.in_index)
                or (isinstance(site.statement, ast.Assign) and not site.in_index)
            ):
                uses[name].append(site)
    for names in [*combinations(uses, 1), *combinations(uses, 2)]:
        sites = [site for name in names for site in uses[name]]
        for factor in factors(function, function.values(sites[0].statement)):
            if len(sites) > 1:
                odds = 4 + suits(function, sites[0], factor, 1)
                yield together([times(site, factor, odds) for site in sites], odds)


def _statement_edits(function: Observed, site: Site) -> Iterator[Edit]:
    node = site.node
    if isinstance(node, ast.AugAssign):
        yield site.becomes(ast.Assign([node.target], node.value), Slip.PILES_UP, 5)
        other = ast.Sub() if isinstance(node.op, ast.Add) else ast.Add()
        yield Edit(Slip.OPERATOR, (node.lineno,), (Swap(node, "op", None, other),), 4)
        if isinstance(node.target, ast.Name):
            fresh = ast.BinOp(reading(node.target.id), node.op, node.value)
            yield site.becomes(ast.Assign([node.target], fresh), Slip.CHANGES_INPUT, 5)
    elif isinstance(node, ast.Assign):
        yield from _assignment(function, site)
    is_last = node is function.node.body[-1]
    if is_last and isinstance(node, ast.Expr):
        yield site.becomes(ast.Return(node.value), Slip.NO_RETURN, 8)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Assert | ast.Raise):
        yield site.becomes(ast.Pass(), Slip.SPARE_LINE, 1)
    if isinstance(node, ast.For | ast.While | ast.If):
        yield from _indentation(site)


def _assignment(function: Observed, site: Site) -> Iterator[Edit]:
    node = site.node
    target = node.targets[0]
    if not isinstance(target, ast.Tuple | ast.List):
        odds = 6 if isinstance(target, ast.Subscript) else 1
        yield site.becomes(ast.AugAssign(target, ast.Add(), node.value), Slip.OVERWRITES, odds)
    names = [each.id for each in getattr(target, "elts", [target]) if isinstance(each, ast.Name)]
    if function.wanted in names:
        stored = ast.parse(f"self.{function.wanted} = {function.wanted}").body
        both = ast.If(ast.Constant(True), [node, *stored], [])
        yield site.becomes(both, Slip.NOT_STORED, 9)


def _indentation(site: Site) -> Iterator[Edit]:
    """The last lines of a block move out of it, or the line after it moves in."""
    block, around, after = site.node, getattr(site.parent, site.field), (site.index or 0) + 1

    def moved(lines: list[ast.stmt], inner: list[ast.stmt], outer: list[ast.stmt]) -> Edit:
        swaps = Swap(block, "body", None, inner), Swap(site.parent, site.field, None, outer)
        odds = 8 if isinstance(lines[0], ast.Return) else 3
        return Edit(Slip.INDENTATION, (lines[0].lineno,), swaps, odds)

    for kept in range(max(len(block.body) - 2, 1), len(block.body)):
        lines = block.body[kept:]
        yield moved(lines, block.body[:kept], [*around[:after], *lines, *around[after:]])
    if lines := around[after : after + 1]:
        yield moved(lines, [*block.body, *lines], [*around[:after], *around[after + 1 :]])
    inner = block.body[-1]
    while isinstance(inner, ast.For | ast.While):  # a `return` may have slipped several levels
        if isinstance(last := inner.body[-1], ast.Return) and len(inner.body) > 1:
            outer = [*around[:after], last, *around[after:]]
            swaps = (
                Swap(inner, "body", None, inner.body[:-1]),
                Swap(site.parent, site.field, None, outer),
            )
            yield Edit(Slip.INDENTATION, (last.lineno,), swaps, 8)
        inner = last
