"""An exception as data: where in the student's own code it rose, and what that line worked on."""

import ast
import errno
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from inspect import getblock
from itertools import islice
from textwrap import dedent
from types import CodeType, TracebackType

import numpy as np

from ...results import MAX_TEXT, Place
from ...source.statement import Statement
from .. import wire
from .observer import variables

Origin = Callable[[str], str | None]  # from a frame's file name to "cell 3", if it is the student's
_MOST_VALUES, _MOST_CALLERS, _BRIEF = 8, 3, 120
_NAME = re.compile(r"(?<![\w.])(?:self\.)?[^\W\d]\w*")
_DIVIDES = re.compile(r"(?<!/)/(?!/)")


def report(
    error: BaseException, origin: Origin, blanks: frozenset[str] = frozenset()
) -> wire.Raised | wire.Exceeded:
    """`blanks` holds the outlines of the template's unanswered definitions."""
    own = [
        (trace, place)
        for trace in _traces(error)
        if (place := _place(trace.tb_frame.f_code, trace.tb_lineno or 0, origin))
    ]
    place = own[-1][1] if own else None
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return wire.Exceeded("memory", place)
    if getattr(error, "errno", None) in (errno.EFBIG, errno.ENOSPC, errno.EDQUOT):
        return wire.Exceeded("scratch", place)
    try:
        message = str(error)
    except Exception:
        message = repr(sys.exception())
    if isinstance(error, ImportError):
        message = message.removesuffix(f" ({error.path})")  # where the grader keeps its packages
    kinds = [kind.__name__[:100] for kind in type(error).__mro__[:10]]
    raised = wire.Raised(kinds, clipped(message), place)
    if own:
        with suppress(Exception):  # the student's objects may resist
            _add_circumstances(raised, own[-1][0], origin, blanks)
        callers = dict.fromkeys(caller for _, caller in own[-2::-1] if caller != place)
        raised.callers = [_briefly(caller) for caller in islice(callers, _MOST_CALLERS)]
    return raised


def clipped(text: str, size: int = MAX_TEXT) -> str:
    """Cut by bytes, so that a whole notice keeps under the limit on its size."""
    return text[:size].encode(errors="replace")[: 2 * size].decode(errors="ignore").strip()


def _traces(error: BaseException) -> Iterator[TracebackType]:
    trace = error.__traceback__
    while trace:
        yield trace
        trace = trace.tb_next


def _place(code: CodeType, line: int, origin: Origin) -> Place | None:
    where = origin(code.co_filename)
    return Place(where, line, clipped(linecache.getline(code.co_filename, line))) if where else None


def _briefly(place: Place) -> Place:
    return Place(clipped(place.origin, _BRIEF), place.line, clipped(place.source, _BRIEF))


def _add_circumstances(
    raised: wire.Raised, trace: TracebackType, origin: Origin, blanks: frozenset[str]
) -> None:
    code = trace.tb_frame.f_code
    if raised.kinds[0] == "NotImplementedError":
        raised.is_left_in = bool(blanks) and not _is_blank(code, blanks)
        return
    first, last, *_ = next(islice(code.co_positions(), trace.tb_lasti // 2, None))
    lines = _code_lines(code, first or 0, last or 0)
    held = variables(trace.tb_frame)
    names = [n for n in dict.fromkeys(_NAME.findall(" ".join(lines.values()))) if n in held]
    names.sort(key=lambda name: not isinstance(held[name], np.ndarray))
    described = ((name, _described(held[name])) for name in names)
    values = [clipped(f"`{name}` {said}", _BRIEF) for name, said in described if said]
    raised.values = values[:_MOST_VALUES]
    above = _code_lines(code, code.co_firstlineno, (first or 0) - 1)
    line = _dividing_line([name for name in names if _is_fractional(held[name])], above, held)
    line = line or next((number for number in lines if _DIVIDES.search(lines[number])), None)
    if line and (division := _place(code, line, origin)):
        raised.division = _briefly(division)


def _code_lines(code: CodeType, first: int, last: int) -> dict[int, str]:
    numbers = range(first, last + 1)
    return {n: linecache.getline(code.co_filename, n).partition("#")[0] for n in numbers}


def _is_fractional(value: object) -> bool:
    if type(value) in (tuple, list):
        return any(isinstance(item, float) for item in value[:_MOST_VALUES])  # type: ignore[index]
    return isinstance(value, float)


def _dividing_line(names: list[str], above: dict[int, str], held: dict[str, object]) -> int | None:
    """Follow the assignments to `names` upwards, to the earliest that has a `/`."""
    wanted, found = set(names), None
    for number, line in reversed(above.items()):
        targets, is_assignment, value = line.partition("=")
        assigned = wanted.intersection(_NAME.findall(targets))
        if is_assignment and assigned:
            wanted -= assigned
            wanted |= {name for name in _NAME.findall(value) if _is_fractional(held.get(name))}
            if _DIVIDES.search(value) or targets.endswith("/"):
                found = number
    return found


def _described(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"has shape {value.shape}"
    if isinstance(value, int | float | np.number | None):
        return f"is {value}"
    if type(value) is str:
        return f"is {value[:_BRIEF]!r}"
    if type(value) is tuple or type(value) is list:
        is_plain = len(value) <= _MOST_VALUES and all(isinstance(v, int | float) for v in value)
        return f"is {value}" if is_plain else f"is a {type(value).__name__} of {len(value)}"
    return ""


@lru_cache(maxsize=256)
def _is_blank(code: CodeType, blanks: frozenset[str]) -> bool:
    """Whether the function has no line of code but the template's."""
    lines = [line.rstrip("\n") + "\n" for line in linecache.getlines(code.co_filename)]
    node = ast.parse(dedent("".join(getblock(lines[code.co_firstlineno - 1 :])))).body[0]
    given = {line.strip() for blank in blanks for line in blank.split("\n")}
    body = Statement(node).outline().split("\n")[1:]
    return all(line.strip() in given or line.strip().startswith("def ") for line in body)
