"""Count the work that a call does in Python. Unlike its time, that is the same on every run."""

import sys
import threading
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any

# A library's function may loop this often for free: over axes or arguments, not over the data.
FREE_TURNS = 32


class TooManySteps(BaseException):
    """Not an `Exception`, which a student's code might catch."""


class StepCounter:
    """A step is one turn of a loop, or one call of a Python function by the notebook's `modules`.

    Imports are free, so a first call counts as any other does.
    """

    def __init__(self, limit: int, modules: Collection[str]) -> None:
        self.steps = 0
        self._limit = limit
        self._modules = modules
        self._importing: FrameType | None = None

    def run(self, call: Callable[[], object]) -> object:
        """A call that passes the limit is cut short, and gives None."""
        before = sys.gettrace(), threading.gettrace()
        tracer = self._on_call
        threading.settrace(tracer)
        sys.settrace(tracer)
        try:
            return call()
        except TooManySteps:
            return None
        finally:
            if sys.gettrace() is not tracer:  # steps were taken unseen
                self.steps = self._limit + 1
            sys.settrace(before[0])
            threading.settrace(before[1])

    def _step(self) -> None:
        self.steps += 1
        if self.steps > self._limit:
            raise TooManySteps

    def _is_own(self, frame: FrameType | None) -> bool:
        return frame is not None and frame.f_globals.get("__name__") in self._modules

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if self._importing:
            return None
        if frame.f_code.co_name == "_find_and_load":
            self._importing = frame
            return self._on_import
        own = self._is_own(frame)
        if own or self._is_own(frame.f_back):
            self._step()
        free, position = 0 if own else FREE_TURNS, -1

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal free, position
            previous, position = position, frame.f_lasti
            if position <= previous and event == "line":  # it has jumped back
                if free:
                    free -= 1
                else:
                    self._step()
            return on_line

        return on_line

    def _on_import(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":
            self._importing = None
        return self._on_import
