"""Warn of code that works with the student's NumPy, and may not with the grader's."""

import re
from collections.abc import Iterable

import numpy as np

_USE = re.compile(r"\b(?:np|numpy)\.(\w+)|(?<=[\w)\]])(\.\w+)\(")
_COMMENT = re.compile(r"#.*")


def numpy_names() -> frozenset[str]:
    """What this release has, with each `.method` of its arrays."""
    # A removed method may still be listed, and raise an error when it is looked up.
    methods = (f".{name}" for name in dir(np.ndarray) if hasattr(np.zeros((1, 1)), name))
    return frozenset({*dir(np), *methods})


def is_other_release(graded_with: str) -> bool:
    return np.__version__.split(".")[:2] != graded_with.split(".")[:2]


def remarks(sources: Iterable[str], graded_with: str, graders: frozenset[str]) -> list[str]:
    """One for each name that `sources` use, and that only this machine's NumPy has."""
    if not is_other_release(graded_with):
        return []
    only_here = numpy_names() - graders
    code = _COMMENT.sub("", "\n".join(sources))
    used = dict.fromkeys(found[1] or found[2] for found in _USE.finditer(code))
    return [
        f"Warning: your code uses `{name if name[0] == '.' else 'np.' + name}`, which NumPy "
        f"{graded_with} does not have. An answer that needs it will fail when it is graded."
        for name in used
        if name in only_here
    ]
