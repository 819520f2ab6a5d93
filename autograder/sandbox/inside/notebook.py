"""Run the statements that a notebook's answers depend on, one at a time."""

import __future__

import ast
import linecache
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType

from ...results import CELL_LOST, Place, Problem
from ...source.cells import CellStatement, statements_of_cell
from ...source.drafts import Drafts
from ...source.program import Program
from .. import wire
from .environment import INERT
from .errors import clipped, report

MAX_PROBLEMS = 50
FLAGS = __future__.annotations.compiler_flag  # as from Python 3.14, a wrong type hint is no error


class OverLimit(Exception):
    """A statement met a limit, and may still hold what it took: only a new sandbox is safe."""

    def __init__(self, exceeded: wire.Exceeded) -> None:
        self.exceeded = exceeded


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
        self._seeded = 0  # the cell that the generators were last restarted for
        sys.modules["__main__"] = ModuleType("__main__")
        self.namespace = vars(sys.modules["__main__"])
        self.problems: list[Problem] = []
        self.made: list[tuple[CellStatement, str, object]] = []  # each function and class
        cells = [self._parse(n, text) for n, text in boot.cells.items() if (n, -1) not in boot.skip]
        inert = (*INERT, *boot.stubs)
        self.program = Program(cells, boot.files, boot.names, inert, boot.forbidden, boot.hurried)

    def origin(self, filename: str) -> str | None:
        if filename.startswith("<cell "):
            return filename[1:-1]
        return filename[len(self._folder) :] if filename.startswith(self._folder) else None

    def values_among(self, roots: Iterable[str]) -> set[str]:
        """The globals that are not code."""
        return {name for name in roots if name[0] != "." and not callable(self.namespace.get(name))}

    def run(self) -> None:
        boot = self._boot
        drafts = Drafts(boot.cells, boot.names, boot.blanks)
        for statement in self.program.to_run(boot.names | boot.also_asked):
            if (statement.cell, statement.index) in boot.skip:
                statement.was_stopped = True
                drafts.note(statement, TimeoutError)
            elif objection := drafts.objection(statement):
                self._note(statement.cell, statement.node.lineno, objection)
            else:
                drafts.note(statement, self.execute(statement))
                statement.has_run = True
                bound = ((name, self.namespace.get(name)) for name in statement.reading.names)
                self.made += [(statement, name, value) for name, value in bound if callable(value)]
        self._seeded = 0
        self.program.modules |= {path.stem for path in Path(self._folder).glob("*.py")}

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
            exec(compile(module, f"<cell {number}>", "exec", FLAGS, True), self.namespace)
        except BaseException as error:
            self._note_error(error, number, line)
            failure = type(error)
        if not statement.only_defines and (exceeded := self._settle()):
            raise OverLimit(exceeded)
        return failure

    def _parse(self, number: int, text: str) -> list[CellStatement]:
        filename = f"<cell {number}>"
        linecache.cache[filename] = (len(text), None, text.split("\n"), filename)
        self._send(wire.Starting(number, -1, 1))
        try:
            return statements_of_cell(number, text, self._boot.names)
        except Exception as error:
            self._note_error(error, number, getattr(error, "lineno", None) or 1, CELL_LOST)
            return []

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
