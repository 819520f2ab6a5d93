"""A top-level statement, and what can be told of it alone."""

import ast
import copy
from functools import cached_property

from .reading import STORE, Reading

_DECLARATIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CONSTANT = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.unaryop, ast.Load)


class Statement:
    def __init__(self, node: ast.stmt) -> None:
        self.node = node
        self.is_declaration = isinstance(node, _DECLARATIONS)
        self.is_import = isinstance(node, ast.Import | ast.ImportFrom)

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.node)

    @cached_property
    def binds(self) -> frozenset[str]:
        """With the `table` of `table[key] = value`, and the `Layer` of `Layer.method = f`."""
        stored = (m.name for m in self.reading.now if m.use is STORE and m.name)
        return frozenset({*self.reading.names, *stored})

    @cached_property
    def uses(self) -> frozenset[str]:
        """The globals that it may read, now or when its functions are called."""
        return frozenset(m.name for m in self.reading.now | self.reading.later if m.name)

    @cached_property
    def assigns(self) -> frozenset[str]:
        """The variables whose earlier values it is sure to replace, unless it fails."""
        targets = self.node.targets if isinstance(self.node, ast.Assign) else ()
        parts = (part for target in targets for part in getattr(target, "elts", [target]))
        return frozenset(part.id for part in parts if isinstance(part, ast.Name))

    @cached_property
    def is_table_of_constants(self) -> bool:
        """Such as `NAMES = ["a", "b"]`: its items can be handed out without risk."""
        value = self.node.value if isinstance(self.node, ast.Assign | ast.AnnAssign) else None
        if not isinstance(value, ast.List | ast.Set | ast.Dict):
            return False
        return all(isinstance(node, _CONSTANT) for node in ast.walk(value) if node is not value)

    @property
    def only_defines(self) -> bool:
        """Whether running it runs none of the notebook's functions."""
        return (self.is_declaration or self.is_import) and not self.reading.calls

    @property
    def has_state(self) -> bool:
        """Whether using what it made can change something, as with a list or a cache."""
        return self.reading.creates or bool(self.reading.assigned_by_functions)

    @property
    def lines(self) -> slice:
        """Its place in the source's list of lines, decorators included."""
        first = min(n.lineno for n in [self.node, *getattr(self.node, "decorator_list", [])])
        return slice(first - 1, self.node.end_lineno)

    def outline(self) -> str:
        """Its code, without comments, docstrings or annotations."""
        root = copy.deepcopy(self.node)
        for node in ast.walk(root):
            if isinstance(node, _DECLARATIONS) and ast.get_docstring(node) is not None:
                node.body = node.body[1:]
            if isinstance(node, ast.FunctionDef):
                node.returns = None
            elif isinstance(node, ast.arg):
                node.annotation = None
        return ast.unparse(root)


def statements_of(source: str | bytes, filename: str = "<source>") -> list[Statement]:
    return [Statement(node) for node in ast.parse(source, filename).body]
