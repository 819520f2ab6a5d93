"""Most cases do nothing with their replies but give them to `expect_close`.

Two right answers seldom agree to the last bit. For such a case it is enough to make those
comparisons again on the replies that differ, which is far quicker than running it.
"""

import copy
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from ..sandbox import wire
from ..sandbox.link import Link
from . import standins
from .case import Case
from .compare import expect_close
from .conversation import holds_numbers, recorded_numbers
from .failure import CheckError, Failure
from .recording import Recording, Replay
from .standins import Looked, Unseen, behind
from .tolerance import RULE


class Comparison(NamedTuple):
    expected: Any
    tolerance: float
    within: float


class Comparer:
    def __init__(self) -> None:
        self._met: set[Case] = set()
        self._comparisons = cache(comparisons_of)

    def passes(self, case: Case, recording: Recording, replies: Sequence[bytes]) -> bool:
        """Whether the case is sure to pass on `replies`. If not, it must be run."""
        if case not in self._met:  # for a single submission, watching costs more than it saves
            self._met.add(case)
            return False
        comparisons = self._comparisons(case, recording)
        assert recording.student
        right = recording.student.replies
        if comparisons is None or len(replies) != len(right):
            return False
        RULE.set(case.tolerance)
        with suppress(Failure, Exception), np.errstate(all="ignore"):  # a run will say what failed
            for number, reply in enumerate(replies):
                if reply == right[number]:
                    continue
                got = _numbers_in(reply, right[number])
                if got is None or number not in comparisons:
                    return False
                for each in comparisons[number]:
                    expect_close(got, each.expected, "", each.tolerance, each.within)
            return True
        return False


def comparisons_of(case: Case, recording: Recording) -> dict[int, list[Comparison]] | None:
    """By the number of the student's reply. None if the case does anything else with one."""
    assert recording.student
    student = Replay(recording.student, hides_values=True)
    watcher = _Watcher(case, student)
    with suppress(Looked, CheckError), watcher.watching():
        verdict = case.run(student, Replay(recording.reference, hides_values=True))
        if verdict.passed and watcher.only_compares:
            return watcher.comparisons
    return None


class _Watcher:
    """Follows a run of `case` in which every reply is `Unseen`, and `student` gives some."""

    def __init__(self, case: Case, student: Link) -> None:
        # By number, for each reply that the check's own code was given. Any other was asked for by
        # a function such as `expect_secret`, which judges it in a way of its own.
        self.comparisons: dict[int, list[Comparison]] = {}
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
        elif Unseen in map(type, frame.f_locals.values()):
            if frame.f_code is not Unseen.__init__.__code__:
                self.only_compares = False  # `expect_equal`, say, which lets it through for now
        elif frame.f_globals is vars(standins) and self._is_authors(frame.f_back):
            return self._on_reply
        return None

    def _on_reply(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return" and type(argument) is Unseen:
            link, number, _value = behind(argument)
            if link is self._student:
                self.comparisons[number] = []
        return self._on_reply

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
        is_given = link is self._student and number in self.comparisons
        if is_given and type(expected) in (np.ndarray, np.float64, float, int):
            self.comparisons[number].append(Comparison(copy.copy(expected), tolerance, within))
        else:
            self.only_compares = False


def _numbers_in(reply: bytes, right: bytes) -> object:
    """None unless both replies are numbers, and say nothing else that differs."""
    got, expected = wire.read_reply(reply), recorded_numbers(right)
    if expected is None or not holds_numbers(got):
        return None
    if (got.changed, got.printed) != (expected.changed, expected.printed):
        return None
    return got.value
