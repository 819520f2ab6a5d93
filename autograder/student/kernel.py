"""What the student's IPython kernel has run, and how it shows their errors."""

import linecache
import re
from collections.abc import Iterable
from pathlib import Path
from traceback import walk_tb
from types import FunctionType, TracebackType
from typing import Any

from IPython.core.getipython import get_ipython
from msgspec.structs import replace

from ..results import Detail, Place
from ..sandbox import wire
from ..sandbox.inside.errors import clipped, report
from ..source.cell_text import CellText
from ..source.text import defined_names, letters
from ..work import Cell, Work
from .saved import HANDOUT, is_own, kit, with_helpers

# The graded names of which memory holds an older answer than the screen, with the title and reason.
undefined: dict[str, tuple[str, Detail]] = {}


def history(*, raw: bool) -> list[str]:
    """The cells run so far, by execution count: as typed, or with magics turned into Python."""
    shell: Any = get_ipython()
    if not shell or not shell.history_manager:
        return []
    manager = shell.history_manager
    return list(manager.input_hist_raw if raw else manager.input_hist_parsed)


def as_work() -> Work:
    """The cells run so far as one notebook, in which each has its execution count for a number."""
    typed = history(raw=True)[1:]
    latest = {source: position for position, source in enumerate(typed)}
    cells = (Cell("code", s if latest[s] == n else "") for n, s in enumerate(typed))
    return with_helpers(HANDOUT / "kernel", tuple(cells))


def last_set(name: str) -> Place | None:
    place = CellText([Cell("code", source) for source in history(raw=True)[1:]]).last_set(name)
    return counted(place) if place else None


def counted(place: Place) -> Place:
    """A place in `as_work`, as the notebook labels its cell."""
    return replace(place, origin=re.sub(r"^cell (\d+)$", r"cell [\1]", place.origin))


def own_modules() -> list[str]:
    """The modules that the student has put beside the notebook."""
    return [path.stem for path in HANDOUT.glob("*.py") if not _provided(str(path))]


def origin(filename: str) -> str | None:
    """Such as "cell [5]" or "helper.py", if the student wrote that code."""
    path = Path(filename)
    if path.is_relative_to(HANDOUT) and path.is_file():
        own = not _provided(filename) and "site-packages" not in path.parts
        return path.relative_to(HANDOUT).as_posix() if own else None
    # Each front end names its cells in its own way, but all leave the text with `linecache`.
    text = "".join(linecache.getlines(filename)).strip()
    counts = [n for n, cell in enumerate(history(raw=False)) if text and cell.strip() == text]
    return f"cell [{counts[-1]}]" if counts else None


def watch(shell: Any) -> None:
    before: dict[str, object] = {}
    cell_of: dict[str, str | None] = {}

    def starting(info: Any) -> None:
        before.update({name: shell.user_ns.get(name) for name in kit().rules.names})

    def finished(result: Any) -> None:
        error = result.error_before_exec or result.error_in_exec
        typed = defined_names(result.info.raw_cell)
        cell = getattr(result.info, "cell_id", None)  # not every front end says which cell it is
        for name, old in before.items():
            unchanged = shell.user_ns.get(name) is old
            if name in typed and unchanged and error:
                title = f"The cell that defines `{name}` stopped early. Fix it, and run it again"
                undefined[name] = title, _detail(error, result.execution_count)
            elif name in typed or not unchanged:
                undefined.pop(name, None)
                cell_of[name] = cell if name in typed else None
            elif old is not None and not error:
                respelt = _respelt(name, typed, shell.user_ns)
                is_its_cell = cell_of.get(name) == cell if cell else respelt is not None
                if is_its_cell:
                    title = f"Cell [{result.execution_count}] no longer defines `{name}`"
                    reason = "Only an older version is in memory"
                    if respelt:
                        reason = f"It defines `{respelt}`: check the spelling"
                    undefined[name] = title, Detail("", reason)

    shell.events.register("pre_run_cell", starting)
    shell.events.register("post_run_cell", finished)
    shell.set_custom_exc((Exception, KeyboardInterrupt), _show_without_our_frames)


def _respelt(name: str, typed: Iterable[str], namespace: dict[str, Any]) -> str | None:
    """`class Relu` is a slip for `class ReLU`, but `def relu` is a helper."""
    for own in typed:
        for kind in (type, FunctionType):
            is_alike = isinstance(namespace.get(own), kind) and isinstance(namespace[name], kind)
            if is_alike and letters(own) == letters(name):
                return own
    return None


def _detail(error: BaseException, count: int) -> Detail:
    if isinstance(error, SyntaxError):
        where = origin(error.filename or "") or f"cell [{count}]"
        place = Place(where, error.lineno or 1, clipped(error.text or ""))
        return Detail("", f"{type(error).__name__}: {error.msg}", place)
    raised = report(error, origin)
    message = raised.message if isinstance(raised, wire.Raised) else ""
    return Detail("", f"{type(error).__name__}: {message}".removesuffix(": "), raised.place)


def _provided(filename: str) -> bool:
    path = Path(filename)
    return path.is_relative_to(HANDOUT) and not is_own(path.relative_to(HANDOUT).as_posix())


def _show_without_our_frames(
    shell: Any, kind: type, error: BaseException, trace: Any, tb_offset: int | None = None
) -> None:
    """An interrupted check, or any failed import, passes through the self-check's own code."""
    first, *frames = walk_tb(trace)  # IPython hides the first, which is its own
    own = [(frame, line) for frame, line in frames if origin(frame.f_code.co_filename)]
    if any(_provided(frame.f_code.co_filename) for frame, _ in frames):
        trace = None
        for frame, line in reversed([first, *own]):
            trace = TracebackType(trace, frame, frame.f_lasti, line or frame.f_code.co_firstlineno)
        error.__traceback__, error.__suppress_context__ = trace, True
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset, running_compiled_code=bool(own))
