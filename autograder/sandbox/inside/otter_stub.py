"""What a notebook and its tests get for `otter`: it notes what is asked of it, and runs nothing."""

import sys
from collections.abc import Callable
from typing import Any

from .environment import Inert

checked: dict[str, dict[str, Any]] = {}  # each question, with the globals as they then were


class TestCase:
    function: Callable[..., object]

    def __init__(self, *args: object, **options: object) -> None:
        """Its points and messages have been read already."""

    def __call__(self, function: Callable[..., object]) -> "TestCase":
        self.function = function
        return self


class _Otter(Inert):
    test_case = TestCase

    def check(self, question: Any = "", *args: object, **options: object) -> None:
        checked[str(question)] = dict(vars(sys.modules["__main__"]))


def install() -> None:
    sys.modules.update(dict.fromkeys(("otter", "otter.test_files"), _Otter("otter")))
