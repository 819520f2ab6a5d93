"""Import a student's answer files so that a slip costs one definition, and not the whole file."""

import ast
import re
import sys
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from ...results import Place, Problem
from ...source.cells import one_name_each
from ...source.names import module_name
from .errors import clipped

_MOST_SLIPS = 20
_STARTS_A_STATEMENT = re.compile(r"[\w@]")


def without_syntax_errors(name: str, data: bytes) -> tuple[bytes, list[Problem]]:
    """Each top-level statement that has one is blanked, so the other lines keep their numbers."""
    lines, problems = data.decode().split("\n"), []
    for _ in range(_MOST_SLIPS):
        try:
            compile("\n".join(lines), name, "exec", dont_inherit=True)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            place = Place(name, index + 1, clipped(lines[index]))
            problems.append(Problem(place, f"{type(error).__name__}: {clipped(error.msg)}"))
            if isinstance(error, IndentationError) and "expected an indented" in error.msg:
                index = _last_code_line(lines, index)
            for each in _statement_around(lines, index):
                lines[each] = ""
        except (ValueError, RecursionError):  # importing it will say so
            break
        else:
            break
    return "\n".join(lines).encode(), problems


def _last_code_line(lines: Sequence[str], before: int) -> int:
    """An empty body is reported at the line that follows it."""
    code = [n for n in range(before) if lines[n].strip() and lines[n].strip()[0] != "#"]
    return code[-1] if code and _STARTS_A_STATEMENT.match(lines[before]) else before


def _statement_around(lines: Sequence[str], index: int) -> range:
    starts = [
        number
        for number, line in enumerate(lines)
        if _STARTS_A_STATEMENT.match(line) and not (number and lines[number - 1].startswith("@"))
    ]
    first = max((start for start in starts if start <= index), default=0)
    return range(first, min((start for start in starts if start > index), default=len(lines)))


class AnswerModules:
    """A finder, whose modules go on after a statement that fails."""

    def __init__(
        self, files: Collection[str], flags: int, note: Callable[[Exception], None]
    ) -> None:
        self._modules = {module_name(name) for name in files}
        self._flags = flags
        self._note = note
        if files:
            sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self._modules else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader.exec_module = self._run  # type: ignore[method-assign]
        return spec

    def _run(self, module: ModuleType) -> None:
        path = str(module.__file__)
        with open(path, "rb") as file:
            nodes = one_name_each(ast.parse(file.read(), path).body)
        for node in nodes:
            try:
                exec(compile(ast.Module([node], []), path, "exec", self._flags, True), vars(module))
            except Exception as error:
                self._note(error)
