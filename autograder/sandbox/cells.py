"""Run a notebook's cells inside a sandbox, one top-level statement at a time."""

import __future__

import ast
import linecache
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from ..names import Statement, reached
from ..results import Place, Problem
from . import wire
from .aftermath import Aftermath
from .habitat import Inert
from .host import clipped, report
from .replacements import Replacements

MAX_PROBLEMS = 50
_MAX_CUTS = 20  # each piece is padded down to its line, so many would take quadratic time
# These only measure or silence the cell under them, whose statements must run one by one.
_WRAPPER = re.compile(r"\A(\s*(?:#.*\n\s*)*)(?:%%(?:time|timeit|capture|prun)\b.*(\n\s*|$))+")
_DEFINITION = re.compile(r"(?:def|class) +(\w+)")
_BEFORE_DEFINITION = re.compile(r"\n(?=def |class )")
_UNINDENTED = re.compile(r"\n[^ \t\n)#]")


class OverLimit(Exception):
    """A statement met a limit, and may still hold what it took: only a new sandbox is safe."""

    def __init__(self, exceeded: wire.Exceeded) -> None:
        self.exceeded = exceeded


class _Definition(Statement):
    """A `def` or `class` in a cell that holds nothing else. Its tree is built only on demand."""

    def __init__(self, text: str, line: int, filename: str) -> None:
        head = _DEFINITION.match(text)
        if not head or _UNINDENTED.search(text) or "\r" in text or "\f" in text:
            raise ValueError("not one definition")
        self.binds, self.line, self._text = frozenset([head[1]]), line, "\n" * (line - 1) + text
        self.code = compile(self._text, filename, "exec", dont_inherit=True)

    @cached_property
    def node(self) -> ast.stmt:  # type: ignore[override]
        return ast.parse(self._text).body[0]


def _definitions(text: str, filename: str) -> Iterator[Statement]:
    """Most cells only define, and compiling text is twice as fast as going by its tree.

    A cut inside a string or a bracket leaves a piece that does not compile.
    """
    line = 1
    for piece in _BEFORE_DEFINITION.split(text, _MAX_CUTS):
        yield _Definition(piece, line, filename)
        line += piece.count("\n") + 1


class Notebook:
    def __init__(
        self, boot: wire.Boot, send: Callable[[wire.Reply], None], aftermath: Aftermath
    ) -> None:
        self._boot = boot
        self._send = send
        self._settle = aftermath.settle
        self._folder = os.getcwd() + os.sep
        self._module = sys.modules["__main__"] = ModuleType("__main__")
        self._flags = 0
        self._plain = not any("__future__" in text for text in boot.cells.values())
        self.namespace = vars(self._module)
        self.namespace["get_ipython"] = self._shell
        self.statements: list[Statement] = []
        self.problems: list[Problem] = []

    def origin(self, filename: str) -> str | None:
        if filename.startswith("<cell "):
            return filename[1:-1]
        return filename[len(self._folder) :] if filename.startswith(self._folder) else None

    def run(self, before_cell: Callable[[], None]) -> None:
        boot = self._boot
        parsed = {number: list(self._parse(number, text)) for number, text in boot.cells.items()}
        self.statements = [statement for cell in parsed.values() for statement in cell]
        replacements = Replacements(boot, self.namespace)
        replacements.put_into(self.namespace)
        for number, statements in parsed.items():
            seeded = False
            for index, statement in enumerate(statements):
                if self._must_run((number, index), statement):
                    if not seeded:
                        before_cell()
                        seeded = True
                    self._execute(number, index, statement)
                    replacements.put_into(self.namespace)
        for name in boot.files:
            if module := sys.modules.get(name.removesuffix(".py").replace("/", ".")):
                replacements.put_into(vars(module))
                self.statements += self._parse_helper(name)

    def _parse(self, number: int, text: str) -> Iterator[Statement]:
        if (number, -1) in self._boot.skip:
            return
        filename = f"<cell {number}>"
        linecache.cache[filename] = (len(text), None, text.split("\n"), filename)
        self._send(wire.Starting(number, -1, 1))
        text = _WRAPPER.sub(lambda header: "\n" * header[0].count("\n"), text)
        if self._plain:
            with suppress(Exception):  # the long way round will report it
                yield from list(_definitions(text, filename))
                return
        try:
            try:
                tree = ast.parse(text, filename)
            except SyntaxError:
                # IPython drops leading blank lines, which would shift every line number.
                blank = text[: len(text) - len(text.lstrip())].count("\n")
                tree = ast.parse("\n" * blank + self._shell().transform_cell(text), filename)
        except Exception as error:
            self._note(error, number, getattr(error, "lineno", None) or 1, wire.CELL_LOST)
            return
        for node in tree.body:
            if isinstance(node, ast.Import):  # in `import a, b`, a missing `a` must not cost `b`
                for alias in node.names:
                    yield Statement(ast.copy_location(ast.Import([alias]), node))
            else:
                yield Statement(node)

    def _parse_helper(self, name: str) -> list[Statement]:
        try:
            return [Statement(node) for node in ast.parse(self._boot.files[name]).body]
        except Exception:
            return []

    def _must_run(self, key: tuple[int, int], statement: Statement) -> bool:
        match None if isinstance(statement, _Definition) else statement.node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("grader"), "check" | "check_all"))):
                return False
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner)))) if isinstance(
                self.namespace.get(owner), Inert
            ):
                return False
        boot = self._boot
        if key not in boot.slow or key in boot.skip:
            return key not in boot.skip
        # A slow statement runs again only if it defines, or can change, what an answer uses.
        needed = reached(self.statements, boot.names)
        touched = reached(self.statements, statement.uses - boot.names, but=boot.names)
        state = frozenset().union(*(each.state for each in self.statements))
        return bool(needed & (statement.binds | touched & state))

    def _execute(self, number: int, index: int, statement: Statement) -> None:
        code = statement.code if isinstance(statement, _Definition) else None
        line = statement.line if isinstance(statement, _Definition) else statement.node.lineno
        only_defines = code or isinstance(statement.node, ast.FunctionDef | ast.ClassDef)
        self._send(wire.Starting(number, index, line))
        try:
            if code is None:
                module = ast.Module([statement.node], [])
                code = compile(module, f"<cell {number}>", "exec", self._flags, dont_inherit=True)
                self._flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, self.namespace)
        except BaseException as error:
            self._note(error, number, line)
        if not only_defines and (exceeded := self._settle()):
            raise OverLimit(exceeded)

    def _note(self, error: BaseException, number: int, line: int, prefix: str = "") -> None:
        raised = report(error, self.origin)
        if isinstance(raised, wire.Exceeded):
            raise OverLimit(raised)
        if len(self.problems) < MAX_PROBLEMS:
            place = Place(
                f"cell {number}", line, clipped(linecache.getline(f"<cell {number}>", line))
            )
            said = clipped(str(error.msg)) if isinstance(error, SyntaxError) else raised.message
            message = f"{prefix}{raised.kinds[0]}: {said}".removesuffix(": ")
            inner = f" (at {raised.place})" if raised.place and raised.place != place else ""
            self.problems.append(Problem(place, message + inner))

    def _shell(self) -> Any:
        shell = import_module(".magics", __package__).shell
        shell.user_module, shell.user_ns = self._module, self.namespace
        return shell
