"""A notebook with the modules beside it, and which of its statements to run."""

import ast
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from .cells import CellStatement
from .dependencies import Dependencies, is_stateless
from .names import exercised, module_name, reached
from .places import changes
from .statement import Statement, statements_of

MAX_ANALYSED = 1500  # statements; the work grows with their square, so past this all of them run


class Program:
    def __init__(
        self,
        cells: Sequence[Sequence[CellStatement]],
        files: Mapping[str, bytes],
        graded: frozenset[str],
        inert: Collection[str],
        forbidden: Collection[str],
        hurried: bool,
        is_seeded: bool,
    ) -> None:
        """`inert` modules do nothing. `hurried`: run only what the answers evidently need."""
        self.statements = [statement for cell in cells for statement in cell]
        self.modules = {"__main__"}
        self._graded = graded
        self._forbidden = forbidden
        self._hurried = hurried
        self._helpers: list[Statement] = []
        harmless = {*(name.partition(".")[0] for name in inert), *forbidden}
        for path in [path.removesuffix(".py") for path in files if path.endswith(".py")]:
            self.modules.add(module_name(path))
            with suppress(SyntaxError, ValueError, RecursionError):  # importing it will say so
                module = statements_of(files[f"{path}.py"])
                self._helpers += module
                if len(module) <= MAX_ANALYSED and is_stateless(module, harmless):
                    harmless.add(path)
        self._dependencies = None
        if len(self.statements) <= MAX_ANALYSED:
            self._dependencies = Dependencies(cells, graded, harmless, is_seeded)

    def to_run(self, roots: Iterable[str]) -> list[CellStatement]:
        """With those that can only fail, so that the student is told of them."""
        needed = self._needed(roots)
        return [each for each in self.statements if each in needed or self._is_refused(each)]

    def imports(self, module: str) -> bool:
        return any(_imports(statement, [module]) for statement in self._live())

    def uses(self, roots: Collection[str], values: set[str], broadly: bool) -> set[str] | None:
        """The names, and each `.attribute`, read behind `roots`. `values` are those not code.

        `broadly` adds whatever else may have had a part in those values. None if some of the code
        has no source here, having come from `exec` or a written file.
        """
        live = self._live()
        code = self._graded.intersection(roots) - values
        if code.difference(*(statement.binds for statement in live)):
            return None
        found = set(roots)
        named = reached(live, values)
        for statement in self._builders_of(values):
            if broadly or changes(statement, named) or statement.uses & values:
                found |= statement.reading.words[None]
        return exercised(live, found)

    def to_run_again(
        self,
        roots: frozenset[str],
        replaced: frozenset[str],
        crashing: frozenset[str],
    ) -> Iterator[tuple[CellStatement, bool]]:
        """The statements behind `roots`, each with whether what it made must be made again.

        That is so if it was made from a name in `replaced`, or defines a method in `crashing`.
        """
        live = self._live()
        wanted = reached(live, roots, but=replaced)
        stale = set(replaced)
        for statement in self.statements:
            patched = statement.binds - statement.reading.names
            is_replaced = patched & replaced or (statement.binds and statement.binds <= replaced)
            if not statement.has_run or not statement.binds & wanted or is_replaced:
                continue
            evaluated = {mention.name for mention in statement.reading.now} | statement.binds
            if statement.reading.calls:
                evaluated = reached(live, evaluated)
            if statement.reading.functions & crashing:
                statement = statement.stepping_over_errors(crashing)
            elif not evaluated & stale:
                yield statement, False
                continue
            stale |= statement.binds
            yield statement, True

    def _is_refused(self, statement: Statement) -> bool:
        try:  # the parser lets some errors by, such as a `return` that has lost its indentation
            compile(ast.Module([statement.node], []), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except (SyntaxError, RecursionError):
            return True
        return statement.is_import and _imports(statement, self._forbidden)

    def _needed(self, roots: Iterable[str]) -> set[Statement]:
        if self._dependencies is None:
            return set(self.statements)
        if self._hurried:
            return self._dependencies.evident(roots)
        return self._dependencies.needed(roots)

    def _builders_of(self, values: set[str]) -> set[Statement]:
        """Code needs only its names to be right. But any call may have built up a value."""
        return self._needed(values) - self._needed(()) if values else set()

    def _live(self) -> list[Statement]:
        return [*(statement for statement in self.statements if statement.has_run), *self._helpers]


def _imports(statement: Statement, modules: Collection[str]) -> bool:
    mentions = statement.reading.now | statement.reading.later
    paths = (".".join(m.path[1:]) + "." for m in mentions if m.path[:1] == ("import",))
    return any(path.startswith(f"{module}.") for path in paths for module in modules)
