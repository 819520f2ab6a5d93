"""Run the statements that a notebook's answers depend on, one at a time."""

import __future__

import ast
import linecache
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from types import ModuleType

from ...results import Place, Problem
from ...source.dependencies import Dependencies, is_stateless
from ...source.names import exercised
from ...source.statement import Statement, statements_of
from .. import wire
from .environment import INERT
from .host import clipped, report
from .magics import binds_nothing, parse_cell

MAX_PROBLEMS = 50
MAX_ANALYSED = 1500  # statements; the work grows with their square, so past this all of them run


class OverLimit(Exception):
    """A statement met a limit, and may still hold what it took: only a new sandbox is safe."""

    def __init__(self, exceeded: wire.Exceeded) -> None:
        self.exceeded = exceeded


class CellStatement(Statement):
    def __init__(self, node: ast.stmt, cell: int, index: int) -> None:
        super().__init__(node)
        self.cell, self.index = cell, index
        self.has_run = False
        self.made: list[tuple[str, object]] = []  # the functions and classes that it bound


class Notebook:
    def __init__(
        self,
        boot: wire.Boot,
        send: Callable[[wire.Reply], None],
        settle: Callable[[], wire.Exceeded | None],
        before_cell: Callable[[], None],
    ) -> None:
        self._boot = boot
        self._send = send
        self._settle = settle
        self._before_cell = before_cell
        self._folder = os.getcwd() + os.sep
        self._dependencies: Dependencies | None = None
        self._flags = 0
        self._seeded = 0  # the cell that the generators were last restarted for
        self._definitions: dict[str, CellStatement] = {}  # of answers, functions and classes
        self._unavailable = {"input"}  # names that work in Jupyter, but not here
        self._files = {_module_name(path): path for path in boot.files if path.endswith(".py")}
        self.modules = {"__main__", *self._files}
        sys.modules["__main__"] = ModuleType("__main__")
        self.namespace = vars(sys.modules["__main__"])
        self.statements: list[CellStatement] = []
        self.problems: list[Problem] = []

    def origin(self, filename: str) -> str | None:
        if filename.startswith("<cell "):
            return filename[1:-1]
        return filename[len(self._folder) :] if filename.startswith(self._folder) else None

    def live_statements(self) -> list[Statement]:
        """Those that have run, and those of the modules beside the notebook."""
        helpers = (statement for module in self._helpers.values() for statement in module)
        return [*(statement for statement in self.statements if statement.has_run), *helpers]

    def run(self) -> None:
        boot = self._boot
        cells = {number: self._parse(number, text) for number, text in boot.cells.items()}
        self.statements = [statement for cell in cells.values() for statement in cell]
        if len(self.statements) <= MAX_ANALYSED:
            self._dependencies = Dependencies([*cells.values()], boot.names, self._harmless())
        needed = self.needed(boot.names | boot.also_asked)
        needed.update(filter(self._imports_forbidden, self.statements))  # so that it is reported
        for number, cell in cells.items():
            # Why Jupyter would not bind what follows, once there is a reason.
            unreached = "`%%timeit` keeps nothing" if binds_nothing(boot.cells[number]) else ""
            for statement in cell:
                if (number, statement.index) in boot.skip:
                    self._unavailable |= statement.reading.names
                elif statement in needed and not self._withhold(statement, unreached):
                    error = self.execute(statement)
                    self._remember(statement, failed=error is not None)
                    if error and self._stops_jupyter_too(statement, error) and not unreached:
                        unreached = f"the cell stops at the error on line {statement.node.lineno}"
        self._seeded = 0

    def needed(self, roots: Iterable[str]) -> set[Statement]:
        if self._dependencies is None:
            return set(self.statements)
        if self._boot.hurried:
            return self._dependencies.evident(roots)
        return self._dependencies.needed(roots)

    def values_among(self, roots: Iterable[str]) -> set[str]:
        """The globals that are not code."""
        names = (name for name in roots if not name.startswith("."))
        return {name for name in names if not callable(self.namespace.get(name))}

    def builders_of(self, values: set[str]) -> set[Statement]:
        """Code needs only its names to be right. But any call may have built up a value."""
        return self.needed(values) - self.needed(()) if values else set()

    def uses(self, roots: Iterable[str]) -> set[str]:
        """The names, and each `.attribute`, that are read behind `roots`."""
        builders = self.builders_of(self.values_among(roots))
        words = (statement.reading.words[None] for statement in builders)
        return exercised(self.live_statements(), set(roots).union(*words))

    def execute(self, statement: CellStatement) -> type[BaseException] | None:
        """Returns the kind of error that it raised, if it did."""
        number, line = statement.cell, statement.node.lineno
        self._send(wire.Starting(number, statement.index, line))
        if self._seeded != number and not statement.only_defines:
            self._seeded = number
            self._before_cell()
        failure = None
        try:
            module = ast.Module([statement.node], [])
            code = compile(module, f"<cell {number}>", "exec", self._flags, dont_inherit=True)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, self.namespace)
        except BaseException as error:
            self._note_error(error, number, line)
            failure = type(error)
        if not statement.only_defines and (exceeded := self._settle()):
            raise OverLimit(exceeded)
        return failure

    @cached_property
    def _helpers(self) -> dict[str, list[Statement]]:
        parsed = {}
        for name, path in self._files.items():
            with suppress(Exception):  # importing it will say what is wrong
                parsed[name] = statements_of(self._boot.files[path])
        return parsed

    def _harmless(self) -> set[str]:
        """The modules that do nothing here, cannot be imported, or only define functions."""
        inert = {name.partition(".")[0] for name in (*INERT, *self._boot.stubs)}
        inert.update(self._boot.forbidden)
        modules = {n: m for n, m in self._helpers.items() if self._files[n] == f"{n}.py"}
        return inert | {
            name
            for name, module in modules.items()
            if len(module) <= MAX_ANALYSED and is_stateless(module, inert)
        }

    def _imports_forbidden(self, statement: Statement) -> bool:
        paths = (m.path[1:] for m in statement.reading.now if m.path[:1] == ("import",))
        prefixes = tuple(f"{name}." for name in self._boot.forbidden)
        return any(f"{'.'.join(path)}.".startswith(prefixes) for path in paths)

    def _parse(self, number: int, text: str) -> list[CellStatement]:
        if (number, -1) in self._boot.skip:
            return []
        filename = f"<cell {number}>"
        linecache.cache[filename] = (len(text), None, text.split("\n"), filename)
        self._send(wire.Starting(number, -1, 1))
        try:
            parsed = parse_cell(text, filename)
        except Exception as error:
            self._note_error(error, number, getattr(error, "lineno", None) or 1, wire.CELL_LOST)
            return []
        nodes: list[ast.stmt] = []
        for node in parsed:
            if isinstance(node, ast.Import):  # in `import a, b`, a missing `a` must not cost `b`
                nodes += [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
            else:
                nodes.append(node)
        statements = [CellStatement(node, number, index) for index, node in enumerate(nodes)]
        if binds_nothing(text):  # only a definition that is nowhere else is worth keeping
            return [s for s in statements if s.only_defines or s.binds & self._boot.names]
        return statements

    def _withhold(self, statement: CellStatement, unreached: str) -> bool:
        """A definition that Jupyter would not reach, or a blank one, replaces no earlier one."""
        for name in sorted(statement.binds & self._definitions.keys()):
            earlier, why = self._definitions[name], unreached
            if self._is_blank(statement):
                why = "it is the blank one from the template"
            if why and not self._is_blank(earlier):
                message = f"This was not used: {why}. The `{name}` of cell {earlier.cell} stands."
                self._note(statement.cell, statement.node.lineno, message)
                return True
        return False

    def _is_blank(self, statement: CellStatement) -> bool:
        text = self._boot.cells[statement.cell]
        if "NotImplementedError" not in text and "= ..." not in text:
            return False
        return statement.outline() in self._boot.blanks

    def _stops_jupyter_too(self, statement: Statement, error: type[BaseException]) -> bool:
        """The student's machine may have a package or a file that this one lacks."""
        if issubclass(error, ImportError | OSError) or statement.uses & self._unavailable:
            self._unavailable |= statement.reading.names
            return False
        return True

    def _remember(self, statement: CellStatement, failed: bool) -> None:
        statement.has_run = True
        for name in statement.reading.names & self.namespace.keys():
            if callable(self.namespace[name]):
                statement.made.append((name, self.namespace[name]))
            if not failed and (statement.is_declaration or name in self._boot.names):
                self._definitions[name] = statement

    def _note_error(self, error: BaseException, number: int, line: int, prefix: str = "") -> None:
        raised = report(error, self.origin)
        if isinstance(raised, wire.Exceeded):
            raise OverLimit(raised)
        said = clipped(str(error.msg)) if isinstance(error, SyntaxError) else raised.message
        message = f"{prefix}{raised.kinds[0]}: {said}".removesuffix(": ")
        inner = raised.place
        if inner and (inner.origin, inner.line) != (f"cell {number}", line):
            message += f" (at {inner})"
        self._note(number, line, message)

    def _note(self, number: int, line: int, message: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            source = clipped(linecache.getline(f"<cell {number}>", line))
            self.problems.append(Problem(Place(f"cell {number}", line, source), message))


def _module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
