"""Which top-level statements a name depends on, judged from the syntax. Imports nothing of ours."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NAMING = (ast.Attribute, ast.Constant)


class Statement:
    """A top-level statement, with the names that it may change and those that it may read."""

    def __init__(self, node: ast.stmt) -> None:
        self.node = node

    @cached_property
    def binds(self) -> frozenset[str]:
        return frozenset(_bound(self.node))

    @cached_property
    def uses(self) -> frozenset[str]:
        return frozenset(name for name in _mentioned(self.node) if name[0] != ".")

    @cached_property
    def state(self) -> frozenset[str]:
        """The variables that it may set, as opposed to the functions, classes and modules."""
        declared = [node.names for node in ast.walk(self.node) if isinstance(node, ast.Global)]
        defines = isinstance(self.node, (*_SCOPES, ast.Import, ast.ImportFrom))
        return frozenset().union(() if defines else self.binds, *declared)

    @cached_property
    def parts(self) -> list[tuple[str | None, set[str]]]:
        """What each method mentions, and then (under None) the rest."""
        node = self.node
        if not isinstance(node, ast.ClassDef):
            return [(None, _mentioned(node))]
        return [
            (_method(part), _mentioned(part))
            for part in [*node.decorator_list, *node.bases, *node.keywords, *node.body]
        ]

    @property
    def lines(self) -> slice:
        """Its place in the source's list of lines, decorators included."""
        first = min(n.lineno for n in [self.node, *getattr(self.node, "decorator_list", [])])
        return slice(first - 1, self.node.end_lineno)


def _bound(root: ast.AST) -> Iterator[str]:
    pending = [root]  # no recursion: a student's expression may nest a thousand deep
    while pending:
        node = pending.pop()
        if isinstance(node, _SCOPES):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            # `table[key] = value` and `Layer.method = function` change `table` and `Layer`.
            while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
                node = node.value
            yield from (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
        else:
            pending += ast.iter_child_nodes(node)


def _mentioned(root: ast.AST) -> set[str]:
    """Each `.attribute` in `root`, and each name but its functions' parameters and variables."""
    found: set[str] = set()
    pending = [root]
    for node in pending:
        if isinstance(node, ast.FunctionDef):
            names, stored, declared = _scan(node.body)
            stored.update(arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg))
            found |= (names - stored) | declared
            pending += filter(None, [*node.decorator_list, node.args, node.returns])
        else:
            found.update(filter(None, [_name_in(node)]))
            pending += ast.iter_child_nodes(node)
    return found


def _scan(body: Sequence[ast.AST]) -> tuple[set[str], set[str], set[str]]:
    """What a function's body mentions, assigns, and declares global. Faster than `ast.walk`."""
    names: set[str] = set()
    stored: set[str] = set()
    declared: set[str] = set()
    pending: list[Any] = list(body)
    for node in pending:
        kind = type(node)
        if kind is ast.Name:
            (stored if type(node.ctx) is ast.Store else names).add(node.id)
        elif kind is ast.Global:
            declared.update(node.names)
        elif kind is list:
            pending += node
        elif isinstance(node, ast.AST):
            if kind in _NAMING and (name := _name_in(node)):
                names.add(name)
            for field in node._fields:
                pending.append(getattr(node, field))
    return names, stored, declared


def _name_in(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(attr=name) | ast.Constant(value=str(name)) if name.isidentifier():
            return f".{name}"  # a string may be meant for `getattr`
        case ast.Name(id=name):
            return name
    return None


def _method(node: ast.AST) -> str | None:
    """Special methods run without being named, so they count as the class itself."""
    if isinstance(node, ast.FunctionDef) and not node.name.startswith("__"):
        return f".{node.name}"
    return None


def exercised(statements: Sequence[Statement], roots: Iterable[str]) -> set[str]:
    """As `reached`, but a method counts only if something names it, as a root or as `x.method`."""
    found, size = set(roots), -1
    while size != (size := len(found)):
        for statement in statements:
            if not statement.binds.isdisjoint(found):
                for method, names in statement.parts:
                    # In a class body, `alias = method` names it without a dot.
                    if method is None or method in found or method[1:] in found:
                        found |= names
    return found


def reached(
    statements: Sequence[Statement], roots: Iterable[str], but: Collection[str] = ()
) -> set[str]:
    """`roots` and every name that their statements use, transitively, never entering `but`."""
    binders: dict[str, list[Statement]] = {}
    for statement in statements:
        for name in statement.binds:
            binders.setdefault(name, []).append(statement)
    found = set(roots)
    pending = list(found)
    while pending:
        for statement in binders.get(pending.pop(), ()):
            new = statement.uses.difference(found, but)
            found |= new
            pending += new
    return found


def excerpt(source: str, statements: Sequence[Statement], names: Collection[str]) -> str:
    """The source of the statements that bind any of `names`, and nothing else."""
    lines = source.split("\n")
    kept = [s for s in statements if not s.binds.isdisjoint(names)]
    return "".join("\n".join(lines[s.lines]) + "\n\n\n" for s in kept)


def statements_of(source: str, filename: str = "<source>") -> list[Statement]:
    return [Statement(node) for node in ast.parse(source, filename).body]
