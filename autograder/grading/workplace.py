"""Run a master in this process, as a sandbox would run its solved notebook."""

import ast
import builtins
import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib import invalidate_caches
from pathlib import Path
from traceback import walk_tb
from types import CodeType
from typing import Any

from ..course.assignment import Assignment, write_files
from ..course.imports import imported_packages, package_at, package_of
from ..course.layout import Layout
from ..course.master import FIGURES
from ..course.mistakes import Variant
from ..course.packages import require_installed
from ..errors import UserError
from ..sandbox.inside.capture import Capture
from ..sandbox.inside.entropy import seed_generators
from ..sandbox.inside.environment import Output
from ..sandbox.inside.figures import BACKEND, close_figures, register_backend
from ..sandbox.inside.kept import is_kept, keeping, plain_name
from ..sandbox.inside.notebook import FLAGS
from ..source.places import Places
from ..source.statement import Statement

_PLAIN = {"numpy", *sys.stdlib_module_names}


class Workplace:
    """A master that has provided files, or may draw, runs in a folder of its own.

    The working directory is the whole process's, so nothing else may run meanwhile.
    """

    def __init__(self, assignment: Assignment) -> None:
        require_installed(assignment.packages)
        self._assignment = assignment
        self._provided = assignment.provided_files
        self._files = [name for name in self._provided if package_at(name) != FIGURES]
        self._modules = set(map(package_at, self._files))
        self._copied: dict[str, tuple[int, int]] = {}
        self._folder = None
        if self._files or imported_packages(assignment.master.statements) - _PLAIN:
            self._folder = tempfile.TemporaryDirectory(prefix="autograder-reference-")
            _keep_windows_shut()

    @property
    def is_exclusive(self) -> bool:
        return self._folder is not None

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        if self._folder is None:
            yield
            return
        namesakes = self._take_modules()
        sys.path.insert(0, self._folder.name)
        try:
            with contextlib.chdir(self._folder.name), contextlib.redirect_stdout(Output(0)):
                yield
        finally:
            sys.path.remove(self._folder.name)
            self._take_modules()
            sys.modules.update(namesakes)

    def _take_modules(self) -> dict[str, Any]:
        """Each run has its own, and leaves none for another assignment to find."""
        ours = [name for name in sys.modules if package_of(name) in self._modules]
        return {name: sys.modules.pop(name) for name in ours}

    def run(self, seed: int, variant: Variant | None) -> dict[str, Any]:
        master, layout = self._assignment.master, self._assignment.layout
        if variant and variant.in_place:
            master = master.edited(variant.in_place)
            layout = Layout(master)
        self._lay_out({file.name: file.text for file in master.answer_files})
        namespace: dict[str, Any] = {"__name__": "__main__", "print": _print_if_captured}
        places = Places(master.statements, [*layout.answers.values()], master.headings)
        stops = [*keeping(namespace, places, layout.answers.values())]
        seed_generators(seed)
        cell = None
        with self.entered():
            for place, statement in enumerate([*master.statements, None]):
                for keep in (keep for at, keep in stops if at == place):
                    keep()
                if self._folder and (statement is None or statement.cell != cell):
                    close_figures()
                if statement is None:
                    break
                cell = statement.cell
                try:
                    _execute(_compiled(statement, master.path), namespace, str(master.path))
                except UserError:
                    if not variant:  # after a mistake, the cells go on as a student's would
                        raise
            if variant and not variant.in_place:
                _append(variant, namespace)
        return namespace

    def _lay_out(self, texts: Mapping[str, str]) -> None:
        """Again for each run, as far as the last one changed anything."""
        if self._folder is None:
            return
        folder = Path(self._folder.name)
        for name in self._files:
            copy = folder / name
            if not copy.is_file() or _stamp(copy) != self._copied.get(name):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self._provided.folder / name, copy)
                self._copied[name] = _stamp(copy)
        write_files(folder, {name: text.encode() for name, text in texts.items()})
        for stale in [*folder.rglob("__pycache__")]:  # it would hide an edit of the same length
            shutil.rmtree(stale)
        invalidate_caches()


def _append(variant: Variant, namespace: dict[str, Any]) -> None:
    """What it defines takes the place of what was kept."""
    before = dict(namespace)
    _execute(variant.source, namespace, variant.where)
    for kept in filter(is_kept, before):
        if namespace.get(plain_name(kept)) is not before.get(plain_name(kept)):
            del namespace[kept]


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _keep_windows_shut() -> None:
    import matplotlib

    register_backend()
    matplotlib.use(BACKEND)


def _print_if_captured(*values: object, file: Any = None, **options: Any) -> None:
    if file is not None or isinstance(sys.stdout, Capture):
        builtins.print(*values, file=file, **options)


@lru_cache(maxsize=2048)
def _compiled(statement: Statement, path: Path) -> CodeType:
    code: CodeType = compile(ast.Module([statement.node], []), path, "exec", FLAGS, True)
    return code


def _execute(code: CodeType | str, namespace: dict[str, Any], where: str) -> None:
    try:
        exec(code, namespace)
    except Exception as error:
        lines = [
            n for frame, n in walk_tb(error.__traceback__) if frame.f_code.co_filename == where
        ]
        place = f"{where}:{lines[-1]}" if lines else where
        raise UserError(f"{place}: {error!r}") from error
