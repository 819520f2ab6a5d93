"""Which top-level statements a name depends on, judged from the syntax. Imports nothing of ours."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Statement:
    """A top-level statement, with the names that it may change and those that it may read."""

    def __init__(self, node: ast.stmt) -> None:
        self.node = node

    @cached_property
    def binds(self) -> frozenset[str]:
        return frozenset(_bound(self.node))

    @cached_property
    def uses(self) -> frozenset[str]:
        return frozenset(_mentioned(self.node))

    @cached_property
    def state(self) -> frozenset[str]:
        """The variables that it may set, as opposed to the functions, classes and modules."""
        declared = [node.names for node in ast.walk(self.node) if isinstance(node, ast.Global)]
        defines = isinstance(self.node, (*_SCOPES, ast.Import, ast.ImportFrom))
        return frozenset().union(() if defines else self.binds, *declared)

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
    """The global names in `root`: all but the parameters and local variables of its functions."""
    names: set[str] = set()
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef):
            names |= _free_in(node)
            pending += filter(None, [*node.decorator_list, node.args, node.returns])
        else:
            pending += ast.iter_child_nodes(node)
    return names


def _free_in(function: ast.FunctionDef) -> set[str]:
    names: set[str] = set()
    local = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    declared: set[str] = set()
    for node in (node for statement in function.body for node in ast.walk(statement)):
        if isinstance(node, ast.Name):
            (local if isinstance(node.ctx, ast.Store) else names).add(node.id)
        elif isinstance(node, ast.Global):
            declared.update(node.names)
    return (names - local) | declared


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
