"""Most cases do nothing with their replies but give them to `expect_close`.

Two right answers seldom agree to the last bit. For such a case it is enough to make those
comparisons again on the replies that differ, which is far quicker than running it.
"""

import copy
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np
from msgspec import Struct

from ..sandbox import wire
from ..sandbox.link import Link
from .case import Case
from .compare import expect_close
from .conversation import holds_numbers, recorded_numbers
from .failure import Failure
from .standins import Looked, Unseen, behind
from .tolerance import RULE


class Comparison(Struct, frozen=True):
    expected: Any
    tolerance: float
    within: float


class Watcher:
    """Follows a run of `case` in which every reply is `Unseen`, and `student` gives some."""

    def __init__(self, case: Case, student: Link) -> None:
        self.comparisons: dict[int, list[Comparison]] = defaultdict(list)  # by number of reply
        self.only_compares = True
        self._student = student
        self._folder = os.path.dirname(case.check.where) + os.sep

    @contextmanager
    def watching(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(before)

    def _is_authors(self, frame: FrameType | None) -> bool:
        return frame is not None and frame.f_code.co_filename.startswith(self._folder)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if self._is_authors(frame):
            if "type" in frame.f_code.co_names:  # the one look that `Unseen` cannot refuse
                self.only_compares = False
            frame.f_trace_lines = False
            return self._on_event
        if frame.f_code is expect_close.__code__:
            self._note(**frame.f_locals)
        elif self._is_authors(frame.f_back) and Unseen in map(type, frame.f_locals.values()):
            self.only_compares = False
        return None

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception" and issubclass(argument[0], Exception | Looked):
            self.only_compares = False  # it may be a look that failed, and that the check forgives
        return self._on_event

    def _note(self, got: object, expected: Any, tolerance: float, within: float, **_: Any) -> None:
        if type(expected) is Unseen:
            link, _number, expected = behind(expected)
            if link is self._student:
                self.only_compares = False
        if type(got) is not Unseen:
            return
        link, number, _value = behind(got)
        if link is self._student and type(expected) in (np.ndarray, np.float64, float, int):
            self.comparisons[number].append(Comparison(copy.copy(expected), tolerance, within))
        else:
            self.only_compares = False


def all_hold(
    case: Case,
    comparisons: Mapping[int, Sequence[Comparison]],
    replies: Sequence[bytes],
    right: Sequence[bytes],
) -> bool:
    """If so, the case passes on `replies`, as it did on `right`. If not, it must be run."""
    if len(replies) != len(right):
        return False
    RULE.set(case.tolerance)
    try:
        with np.errstate(all="ignore"):
            for number, reply in enumerate(replies):
                if reply == right[number]:
                    continue
                if (got := _numbers_in(reply, right[number])) is None:
                    return False
                for each in comparisons.get(number, ()):
                    expect_close(got, each.expected, "", each.tolerance, each.within)
    except (Failure, Exception):  # running the case will say what is wrong
        return False
    return True


def _numbers_in(reply: bytes, right: bytes) -> object:
    """None unless both replies are numbers, and say nothing else that differs."""
    got, expected = wire.read_reply(reply), recorded_numbers(right)
    if expected is None or not holds_numbers(got):
        return None
    if (got.changed, got.printed) != (expected.changed, expected.printed):
        return None
    return got.value
