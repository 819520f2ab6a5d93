"""Which modules a course's own code imports. Imports only `source`."""

import ast
from collections.abc import Iterable, Iterator

from ..source.statement import Statement


def imported_modules(statements: Iterable[Statement]) -> Iterator[str]:
    """In order. `from a import b` gives `a` and `a.b`, since `b` may be a module too."""
    for statement in statements:
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imported_packages(statements: Iterable[Statement]) -> set[str]:
    return set(map(package_of, imported_modules(statements)))


def package_of(module: str) -> str:
    """`scipy` for `scipy.signal`."""
    return module.partition(".")[0]


def package_at(path: str) -> str:
    """`net` for "net/layers.py", and for "net.py"."""
    return path.partition("/")[0].removesuffix(".py")
