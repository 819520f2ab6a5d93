"""Answer requests about a namespace: in a sandbox, in a student's kernel, or for the reference."""

import errno
import linecache
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from difflib import get_close_matches
from functools import lru_cache
from inspect import getattr_static
from itertools import takewhile
from traceback import walk_tb
from types import FunctionType
from typing import Any

import numpy as np

from ..names import Statement, exercised
from ..results import Place
from . import wire

Origin = Callable[[str], str | None]  # from a frame's file name to "cell 3", if it is the student's
_NOTHING = object()
_NO_FUSE = nullcontext()
_DONE = wire.Packed(wire.encode(None))


class Host:
    def __init__(
        self,
        namespace: dict[str, Any],
        max_bytes: float,
        origin: Origin = lambda filename: None,
        statements: Callable[[], Sequence[Statement]] = list,
        before_check: Callable[[], None] = lambda: None,
        fuse: Callable[[float], AbstractContextManager] = nullcontext,
        passes: tuple[type[BaseException], ...] = (KeyboardInterrupt,),
    ) -> None:
        self.namespace = namespace
        self._max_bytes = max_bytes
        self._origin = origin
        self._statements = statements
        self._before_check = before_check
        self._fuse = fuse
        self._passes = passes
        self._objects: list[Any] = [None]
        self._ids: dict[int, int] = {}

    def callables(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(name for name in names if callable(self.namespace.get(name)))

    def reply(self, data: bytes) -> wire.Reply:
        try:
            return self._serve(wire.read_request(data, self._resolve))
        except self._passes:
            raise
        except wire.TooLarge:
            return wire.Exceeded("size")
        except BaseException as error:
            return report(error, self._origin)

    def _serve(self, request: wire.Request) -> wire.Reply:
        if request.first:
            del self._objects[1:]
            self._ids.clear()
            self._before_check()
        if request.op == "all":
            within = takewhile(
                lambda r: type(r) is not wire.Exceeded, map(self.reply, request.args)
            )
            return wire.Answers(list(map(wire.encode, within)))
        if request.op == "uses":
            return self._returned(sorted(exercised(self._statements(), request.args)), [])
        if request.op == "set":
            setattr(self._objects[request.target], request.name, request.args[0])
            return _DONE
        value = self._look_up(request.target, request.name)
        if value is _NOTHING:
            owner = dir(self._objects[request.target]) if request.target else list(self.namespace)
            spellings = {name.lower(): name for name in owner}
            close = get_close_matches(request.name.lower(), spellings, 1, cutoff=0.8)
            return wire.Absent(clipped(spellings[close[0]]) if close else "")
        changed = []
        if request.op == "call":
            arguments = [*request.args, *request.kwargs.values()]
            before = list(map(_snapshot, arguments))
            with self._fuse(request.fuse) if request.fuse else _NO_FUSE:
                value = value(*request.args, **request.kwargs)
            if (after := list(map(_snapshot, arguments))) != before:
                changed = [i for i, snapshot in enumerate(after) if snapshot != before[i]]
        return self._returned(value, changed)

    def _returned(self, value: object, changed: list[int]) -> wire.Packed:
        return wire.pack_result(value, self._export, self._max_bytes, changed)

    def _look_up(self, target: int, name: str) -> Any:
        if target == wire.NAMESPACE:
            return self.namespace.get(name, _NOTHING)
        owner = self._objects[target]
        try:
            return getattr(owner, name) if name else owner
        except AttributeError:
            if getattr_static(owner, name, _NOTHING) is _NOTHING:
                return _NOTHING
            raise  # from within a property

    def _resolve(self, handle: wire.Handle) -> object:
        return self._look_up(handle.id, handle.name)

    def _export(self, value: object) -> wire.Handle:
        number = self._ids.setdefault(id(value), len(self._objects))
        if number == len(self._objects):
            self._objects.append(value)
        return wire.Handle(number, "", type(value).__name__, _methods(type(value)))  # type: ignore[arg-type]


def _snapshot(argument: object) -> object:
    return (argument.shape, argument.tobytes()) if type(argument) is np.ndarray else None


@lru_cache(maxsize=256)
def _methods(kind: type) -> tuple[str, ...]:
    members = {name: member for base in kind.__mro__[-2::-1] for name, member in vars(base).items()}
    return tuple(
        name
        for name, member in sorted(members.items())
        if isinstance(member, FunctionType) and not name.startswith("_")
    )


def report(error: BaseException, origin: Origin) -> wire.Raised | wire.Exceeded:
    """An exception as data, placed at the innermost line of the student's own code."""
    place = None
    for frame, line in walk_tb(error.__traceback__):
        if where := origin(filename := frame.f_code.co_filename):
            place = Place(where, line or 0, clipped(linecache.getline(filename, line or 0)))
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return wire.Exceeded("memory", place)
    if getattr(error, "errno", None) == errno.EFBIG:
        return wire.Exceeded("scratch", place)
    try:
        message = str(error)
    except Exception:
        message = repr(sys.exception())
    return wire.Raised(
        [kind.__name__[:100] for kind in type(error).__mro__[:10]], clipped(message), place
    )


def clipped(text: str) -> str:
    return text[: wire.MAX_TEXT].strip().encode(errors="replace").decode()
