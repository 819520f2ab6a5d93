"""Watch which of a notebook's lines a case runs, and what their variables hold."""

import sys
from collections.abc import Callable, Sequence
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ...source.edits import Value

_MOST_VARIABLES = 60


class Observer:
    def __init__(self, is_own: Callable[[str], object]) -> None:
        self.lines: dict[str, dict[int, dict[str, Value]]] = {}  # by file, when each first ran
        self.codes: dict[CodeType, bool] = {}  # with whether it ran for the last call
        self.count = 0  # of lines run
        self._is_own = is_own

    def watch(self, reply: Callable[[bytes], object], requests: Sequence[bytes]) -> None:
        for request in requests:
            self._ran: dict[CodeType, bool] = {}
            sys.settrace(self._on_call)
            try:
                reply(request)
            finally:
                sys.settrace(None)
            if self._ran:
                self.codes = dict.fromkeys(self.codes, False) | self._ran

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if not self._is_own(frame.f_code.co_filename):
            return None
        self._ran[frame.f_code] = True
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            self.count += 1
            seen = self.lines.setdefault(frame.f_code.co_filename, {})
            if frame.f_lineno not in seen:
                seen[frame.f_lineno] = _values(frame)
        return self._on_line


def variables(frame: FrameType) -> dict[str, object]:
    """With the attributes of `self`, but running no property."""
    found = dict(frame.f_locals)
    own = getattr(found.get("self"), "__dict__", {})
    return found | {f"self.{name}": value for name, value in own.items()}


def _values(frame: FrameType) -> dict[str, Value]:
    found = list(variables(frame).items())[:_MOST_VARIABLES]
    # Never empty, which would stand for a line that did not run.
    return {"": Value("", None)} | {name: _value(value) for name, value in found}


def _value(value: object) -> Value:
    if type(value) is int or isinstance(value, np.integer):
        return Value("int", int(value))
    if isinstance(value, np.ndarray):
        return Value(f"array {value.ndim}", value.shape)
    if isinstance(value, float | np.floating):
        return Value("float", None)
    if type(value) is tuple:
        return Value(f"tuple {len(value)}", None)
    return Value(type(value).__name__, None)
