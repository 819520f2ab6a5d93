"""Run the statements that a notebook's answers depend on, one at a time."""

import __future__

import ast
import linecache
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import count
from pathlib import Path
from types import ModuleType

from ...results import CELL_LOST, Place, Problem
from ...source.cells import CellStatement, statements_of_cell
from ...source.drafts import Drafts
from ...source.places import Places
from ...source.program import Program
from .. import wire
from .answer_modules import AnswerModules
from .environment import INERT
from .errors import clipped, report
from .figures import close_figures
from .kept import keeping

MAX_PROBLEMS = 50
FLAGS = __future__.annotations.compiler_flag  # as from Python 3.14, a wrong type hint is no error
Stop = tuple[int, Callable[[], None]]  # a place, and what to do there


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
        reseed: Callable[[str], None],
    ) -> None:
        """`reseed` is given the text of a cell that is about to run."""
        self._boot = boot
        self._send = send
        self._settle = settle
        self._reseed = reseed
        self._folder = os.getcwd() + os.sep
        self._cell = 0  # the latest that has run anything
        self._reference_steps = count()
        sys.modules["__main__"] = ModuleType("__main__")
        self.namespace = vars(sys.modules["__main__"])
        self.problems: list[Problem] = []
        self.made: list[tuple[CellStatement, str, object]] = []  # each function and class
        cells = [self._parse(n, text) for n, text in boot.cells.items() if (n, -1) not in boot.skip]
        inert = (*INERT, *boot.stubs)
        settings = boot.names, inert, boot.forbidden, boot.hurried, boot.is_seeded
        self.program = Program(cells, boot.files, *settings)
        self.places = Places(self.program.statements, boot.answers, boot.headings)
        AnswerModules(boot.answer_files, FLAGS, self._note_in_file)

    def origin(self, filename: str) -> str | None:
        if filename.startswith("<cell "):
            return filename[1:-1]
        return filename[len(self._folder) :] if filename.startswith(self._folder) else None

    def uses(self, order: wire.Uses) -> set[str] | None:
        held = self.namespace
        values = {name for name in order.roots if name[0] != "." and not callable(held.get(name))}
        return self.program.uses(order.roots, values, order.broadly)

    def run(self, roots: Collection[str], stops: Iterable[Stop] = ()) -> None:
        """Each of `stops` is done at its place, before any answer is kept there."""
        boot, statements = self._boot, self.program.statements
        reused = {name for answer in boot.answers if answer.is_reused for name in answer.names}
        drafts = Drafts(boot.cells, boot.names, boot.blanks, reused)
        needed = set(self.program.to_run(roots))
        at: dict[int, list[Callable[[], None]]] = defaultdict(list)
        for place, action in (*stops, *keeping(self.namespace, self.places, boot.answers)):
            at[place].append(action)
        for place, statement in enumerate([*statements, None]):
            for action in at.get(place, ()):
                action()
            if statement and statement in needed:
                self._run_unless_draft(statement, drafts)
        self._cell = 0
        self.program.modules |= {path.stem for path in Path(self._folder).glob("*.py")}

    def _run_unless_draft(self, statement: CellStatement, drafts: Drafts) -> None:
        retry = self._boot.retry
        # What met a limit the first time is tried again only for a graded value.
        is_retried = retry and statement.binds & retry.asked
        if (statement.cell, statement.index) in self._boot.skip and not is_retried:
            drafts.note(statement, TimeoutError)
        elif objection := drafts.objection(statement):
            self._note(statement.cell, statement.node.lineno, objection)
        else:
            drafts.note(statement, self.execute(statement))
            statement.has_run = True
            bound = ((name, self.namespace.get(name)) for name in statement.reading.names)
            self.made += [(statement, name, value) for name, value in bound if callable(value)]

    def announce_reference(self) -> None:
        """So that each of its statements has the time of one."""
        self._send(wire.Starting(wire.REFERENCE_CELL, next(self._reference_steps), 1))

    def execute(self, statement: CellStatement) -> type[BaseException] | None:
        """Returns the kind of error that it raised, if it did."""
        number, line = statement.cell, statement.node.lineno
        self._send(wire.Starting(number, statement.index, line))
        if self._cell != number and not statement.only_defines:
            self._cell = number
            close_figures()
            if not self._boot.is_seeded:
                self._reseed(self._boot.cells[number])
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

    def _note_in_file(self, error: Exception) -> None:
        raised = report(error, self.origin)
        if isinstance(raised, wire.Exceeded):
            raise error
        if raised.place and len(self.problems) < MAX_PROBLEMS:
            self.problems.append(Problem(raised.place, f"{raised.kinds[0]}: {raised.message}"))

    def _note(self, number: int, line: int, message: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            source = clipped(linecache.getline(f"<cell {number}>", line))
            self.problems.append(Problem(Place(f"cell {number}", line, source), message))
