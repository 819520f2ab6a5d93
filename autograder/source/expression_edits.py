"""Edits within one expression: another name, number, operator, function or order."""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations

from .edits import Edit, Observed, Site, Swap, Value, reading, variable
from .slips import Slip

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.MatMult, ast.Div, ast.Pow],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.BitXor: [ast.Pow],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq, ast.Gt],
}
_CONFUSED = [
    *({"max", "min"}, {"maximum", "minimum"}, {"max", "maximum"}, {"amax", "amin"}),
    *({"argmax", "argmin", "max"}, {"sum", "mean", "max"}, {"ceil", "floor"}, {"round", "int"}),
    *({"zeros", "ones", "empty"}, {"zeros_like", "ones_like", "empty_like"}, {"std", "var"}),
    *({"log", "log2", "log10"}, {"dot", "multiply"}, {"repeat", "tile"}, {"rand", "randn"}),
    *({"reshape", "transpose"}, {"any", "all"}, {"hstack", "vstack"}),
]
_REDUCTIONS = {"sum", "mean", "max", "min", "amax", "amin", "argmax", "argmin", "std", "prod"}
# Another flag would only send the code down another branch, and so pass for the wrong reason.
_DATA = ("int", "float", "array", "tuple", "list")
_MOST_SWAPPED = 6  # items of one tuple or call
_FEWEST_TURNED = 3
_LAST = -3.5
_LARGE = 99  # a number past this may be meant for infinity


def expression_edits(function: Observed, site: Site) -> Iterator[Edit]:
    node, values = site.node, function.values(site.statement)
    if name := variable(node):
        if name in values and not (name == "self" and isinstance(site.parent, ast.Attribute)):
            yield from _variable(function, site, name, values)
    elif isinstance(node, ast.Constant):
        yield from _constant(function, site, values)
    elif isinstance(node, ast.BinOp):
        yield from _arithmetic(site, values)
    elif isinstance(node, ast.Compare):
        for other in _OPERATORS.get(type(node.ops[0]), ()):
            yield Edit(Slip.OPERATOR, (node.lineno,), (Swap(node, "ops", 0, other()),), 4)
    elif isinstance(node, ast.Call):
        yield from _call(function, site, values)
    elif isinstance(node, ast.Tuple | ast.List):
        yield from _reordered(node, "elts")
    elif isinstance(node, ast.Slice):
        yield from _slice(node)
    elif isinstance(node, ast.UnaryOp):
        yield from _negated(site)
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield site.becomes(node.value, Slip.TRANSPOSE, 6)


def factors(function: Observed, values: dict[str, Value]) -> list[str]:
    """The whole numbers that could scale something."""
    return [
        name
        for name, value in values.items()
        if value.kind == "int" and value.summary not in (0, 1) and name not in function.counters
    ]


def times(site: Site, factor: str, odds: float) -> Edit:
    product = ast.BinOp(site.node, ast.Mult(), reading(factor))
    return site.becomes(product, Slip.FACTOR, odds)


def suits(function: Observed, site: Site, name: str, old: object) -> float:
    """The odds that `name` belongs where a value like `old` now is, in a case that passes."""
    passing = function.passing_values(site.statement)
    odds = 2.0 if not function.reads[name] else 0.0
    if name in passing and name not in function.counters:
        odds += 2.5 if passing[name].summary == old else -2.5
    return odds


@lru_cache(maxsize=4096)
def _likeness(one: str, other: str) -> float:
    if len(one) == len(other) <= 2:  # as with H and W, or i and j
        return 0.6 if one.isupper() == other.isupper() else 0.3
    return SequenceMatcher(None, one, other).ratio()


def _variable(
    function: Observed, site: Site, name: str, values: dict[str, Value]
) -> Iterator[Edit]:
    own, is_counter = values[name], name in function.counters
    if not own.kind.startswith(_DATA):
        return
    passing = function.passing_values(site.statement).get(name)
    for other, value in values.items():
        if other == name or value.kind != own.kind:
            continue
        odds = 3 * _likeness(name, other) + suits(
            function, site, other, passing and passing.summary
        )
        if is_counter != (other in function.counters):
            odds -= 3
        elif own.kind == "int" and value == own and not is_counter:
            odds -= 4  # it is most likely the same in every run of this line
        elif own.kind != "int":
            odds += 1.5
        yield site.becomes(reading(other), Slip.INDEX if site.in_index else Slip.NAME, odds)
    if own.kind == "int":
        for factor in factors(function, values):
            odds = suits(function, site, factor, 1) + (2 if is_counter else -2)
            yield times(site, factor, odds)
        if not is_counter:
            doubled = ast.BinOp(ast.Constant(2), ast.Mult(), site.node)
            yield site.becomes(
                doubled, Slip.FACTOR, 2 if isinstance(site.parent, ast.BinOp) else -2
            )
        yield from _off_by_one(site, 3 if isinstance(site.parent, ast.Call) else -1)
    elif own.kind.startswith("array"):
        if isinstance(site.parent, ast.Return) and name in function.assigned:
            return  # an edit here would only undo a fault of the line that made it
        if own.kind == "array 2":
            yield site.becomes(ast.Attribute(site.node, "T", ast.Load()), Slip.TRANSPOSE, 4)
        if isinstance(site.parent, ast.Assign):
            copy = ast.Call(ast.Attribute(site.node, "copy", ast.Load()), [], [])
            yield site.becomes(copy, Slip.CHANGES_INPUT, 4)
        if isinstance(site.parent, ast.Return | ast.Assign | ast.AugAssign):
            yield from scaled(site, values)


def scaled(site: Site, values: dict[str, Value]) -> Iterator[Edit]:
    """A whole result may lack a sign, a divisor, a factor or a term.

    These are tried last, since they could as well make up for a fault on another line.
    """
    yield site.becomes(ast.UnaryOp(ast.USub(), site.node), Slip.SIGN, _LAST)
    for name, value in values.items():
        if value.kind == "int" and value.summary not in (0, 1):
            yield site.becomes(ast.BinOp(site.node, ast.Div(), reading(name)), Slip.FACTOR, _LAST)
        elif value.kind.startswith(("array", "float")):
            yield site.becomes(ast.BinOp(site.node, ast.Mult(), reading(name)), Slip.FACTOR, _LAST)
            yield site.becomes(ast.BinOp(site.node, ast.Add(), reading(name)), Slip.TERM, _LAST)


def _off_by_one(site: Site, odds: float) -> Iterator[Edit]:
    for operator in (ast.Add(), ast.Sub()):
        yield site.becomes(ast.BinOp(site.node, operator, ast.Constant(1)), Slip.OFF_BY_ONE, odds)


def _constant(function: Observed, site: Site, values: dict[str, Value]) -> Iterator[Edit]:
    number = site.node.value
    if isinstance(number, bool):
        yield site.becomes(ast.Constant(not number), Slip.NUMBER, 4)
    if type(number) not in (int, float):
        return
    if isinstance(site.parent, ast.Assign) or abs(number) > _LARGE:
        for infinity in (float("inf"), float("-inf")):
            yield site.becomes(ast.Constant(infinity), Slip.START_VALUE, 5)
    for name, value in values.items():
        if value.kind == "int" and value.summary != number and name not in function.counters:
            odds = 1 + suits(function, site, name, number)
            yield site.becomes(reading(name), Slip.FIXED_NUMBER, odds)
        elif value.kind == "int" and site.in_index and name in function.counters:
            yield site.becomes(reading(name), Slip.INDEX, 3)
    if isinstance(number, int) and abs(number) <= _LARGE:
        is_axis = isinstance(site.parent, ast.keyword) and site.parent.arg == "axis"
        for other in sorted({number - 1, number + 1, *(range(4) if is_axis else ())} - {number}):
            slip = Slip.AXIS if is_axis else Slip.NUMBER
            yield site.becomes(ast.Constant(other), slip, 5 if is_axis else 1.5)


def _arithmetic(site: Site, values: dict[str, Value]) -> Iterator[Edit]:
    node = site.node
    for other in _OPERATORS.get(type(node.op), ()):
        is_division = {other, type(node.op)} == {ast.Div, ast.FloorDiv}
        odds = 8 if is_division or isinstance(node.op, ast.BitXor) else 1.5
        slip = Slip.DIVISION if is_division else Slip.OPERATOR
        yield Edit(slip, (node.lineno,), (Swap(node, "op", None, other()),), odds)
    if not isinstance(node.op, ast.Add | ast.Mult):
        swaps = Swap(node, "left", None, node.right), Swap(node, "right", None, node.left)
        yield Edit(Slip.ORDER, (node.lineno,), swaps, 2)
    for kept in (node.left, node.right):
        yield Edit(Slip.SPARE_TERM, (node.lineno,), (_in_place_of(site, kept),), 2)
    if not isinstance(site.parent, ast.BinOp):
        yield from _off_by_one(site, 2.5)
        if isinstance(site.parent, ast.Return | ast.Assign | ast.AugAssign):
            yield from scaled(site, values)


def _in_place_of(site: Site, node: ast.AST) -> Swap:
    return Swap(site.parent, site.field, site.index, node)


def _negated(site: Site) -> Iterator[Edit]:
    yield Edit(Slip.SIGN, (site.node.lineno,), (_in_place_of(site, site.node.operand),), 1)


def _slice(node: ast.Slice) -> Iterator[Edit]:
    if isinstance(node.upper, ast.UnaryOp) and not isinstance(node.upper.operand, ast.Constant):
        end = ast.copy_location(ast.BoolOp(ast.Or(), [node.upper, ast.Constant(None)]), node)
        swap = Swap(node, "upper", None, ast.fix_missing_locations(end))
        yield Edit(Slip.EMPTY_SLICE, (node.lineno,), (swap,), 8)
    if node.step:
        yield Edit(Slip.SPARE_TERM, (node.lineno,), (Swap(node, "step", None, None),), 4)


def _reordered(node: ast.expr, field: str) -> Iterator[Edit]:
    items = getattr(node, field)
    if len(items) > _MOST_SWAPPED:
        return
    for i, j in combinations(range(len(items)), 2):
        if ast.dump(items[i]) != ast.dump(items[j]):
            swaps = Swap(node, field, i, items[j]), Swap(node, field, j, items[i])
            yield Edit(Slip.ORDER, (items[i].lineno,), swaps, 3.5 if j == i + 1 else 1.5)
    if len(items) >= _FEWEST_TURNED:
        for turn in range(1, len(items)):
            swap = Swap(node, field, None, [*items[turn:], *items[:turn]])
            yield Edit(Slip.PLACES, (items[0].lineno,), (swap,), 2)


def _call(function: Observed, site: Site, values: dict[str, Value]) -> Iterator[Edit]:
    node = site.node
    field = "attr" if isinstance(node.func, ast.Attribute) else "id"
    name, given = getattr(node.func, field, ""), {each.arg for each in node.keywords}

    def with_keyword(slip: Slip, odds: float, **added: ast.expr) -> Edit:
        kept = [each for each in node.keywords if each.arg not in added]
        new = [ast.keyword(key, value) for key, value in added.items()]
        return site.becomes(ast.Call(node.func, node.args, [*kept, *new]), slip, odds)

    yield from _reordered(node, "args")
    for other in sorted(set[str]().union(*(s for s in _CONFUSED if name in s)) - {name}):
        yield Edit(Slip.FUNCTION, (node.lineno,), (Swap(node.func, field, None, other),), 3.5)
    if name in _REDUCTIONS and "axis" in given:
        yield with_keyword(Slip.DROPPED_AXIS, 5, keepdims=ast.Constant(True))
    elif name in _REDUCTIONS:
        for axis in (0, 1, -1):
            yield with_keyword(Slip.AXIS, 4, axis=ast.Constant(axis))
            yield with_keyword(Slip.AXIS, 4, axis=ast.Constant(axis), keepdims=ast.Constant(True))
    if name.endswith("_like") or "dtype" in given:
        yield with_keyword(Slip.DTYPE, 5, dtype=ast.Constant("float64"))
    for parameter in function.signatures.get(name, [])[len(node.args) :]:
        for own in (parameter, f"self.{parameter}"):
            if own in values and parameter not in given:
                yield with_keyword(Slip.ARGUMENT, 7, **{parameter: reading(own)})
    yield from _skipped_argument(function, site, name, values)
    if isinstance(site.parent, ast.Return | ast.Assign | ast.AugAssign):
        yield from scaled(site, values)
        if name == "int":
            yield from _off_by_one(site, 2.5)


def _skipped_argument(
    function: Observed, site: Site, name: str, values: dict[str, Value]
) -> Iterator[Edit]:
    """One that is left out in the middle moves the later ones into the wrong places."""
    node, parameters = site.node, function.signatures.get(name, [])
    if len(node.args) >= len(parameters):
        return
    for position in range(len(node.args)):
        for own, value in values.items():
            if value.kind == "int" and own not in function.counters:
                arguments = [*node.args[:position], reading(own), *node.args[position:]]
                odds = 8 * _likeness(own.removeprefix("self."), parameters[position])
                call = ast.Call(node.func, arguments, node.keywords)
                yield site.becomes(call, Slip.ARGUMENT, odds)
