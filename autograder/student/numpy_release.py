"""Warn of code that works with the student's NumPy, and may not with the grader's."""

import re
import warnings
from collections.abc import Iterable, Iterator
from inspect import signature

import numpy as np

_ATTRIBUTE = re.compile(r"\b(?:np|numpy)\.((?:lib\.)?\w+)")
_IMPORTED = re.compile(r"\bfrom numpy import (\([^)]*|.*)")
_METHOD = re.compile(r"(?<=[\w)\]])(?<!\bnp)(?<!\bnumpy)\.\w+(?=\()")
_KEYWORD = re.compile(r"[(,]\s*(\w+) ?=(?!=)")
_COMMENT = re.compile(r"#.*")


def numpy_names() -> frozenset[str]:
    """What this release has, as code spells it: `np.pad`, `np.lib.pad`, `.sum`, `newshape=`."""
    with warnings.catch_warnings(action="ignore"):
        # A removed method may still be listed, and a deprecated module may no longer be.
        methods = [name for name in dir(np.ndarray) if hasattr(np.zeros((1, 1)), name)]
        unlisted = ["math"] if hasattr(np, "math") else []
    return frozenset(
        [
            *(f"np.{name}" for name in [*dir(np), *unlisted]),
            *(f"np.lib.{name}" for name in dir(np.lib)),
            *(f".{name}" for name in methods),
            *(f"{name}=" for name in signature(np.reshape).parameters if name == "newshape"),
        ]
    )


def is_other_release(graded_with: str) -> bool:
    return np.__version__.split(".")[:2] != graded_with.split(".")[:2]


def remarks(sources: Iterable[str], graded_with: str, graders: frozenset[str]) -> list[str]:
    """One for each name that `sources` use, and that only this machine's NumPy has."""
    if not is_other_release(graded_with):
        return []
    used = set(_uses(_COMMENT.sub("", "\n".join(sources))))
    return [
        f"Warning: your code uses `{name}`, which NumPy {graded_with} does not have. "
        "An answer that needs it will fail when it is graded."
        for name in sorted(used & (numpy_names() - graders))
    ]


def _uses(code: str) -> Iterator[str]:
    yield from (f"np.{name}" for name in _ATTRIBUTE.findall(code))
    for names in _IMPORTED.findall(code):
        yield from (f"np.{name}" for name in re.findall(r"\w+", names))
    yield from _METHOD.findall(code)
    yield from (f"{name}=" for name in _KEYWORD.findall(code))
