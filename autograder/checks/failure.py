"""How a check fails, and the evidence that the failure leaves for diagnosis."""

import builtins
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from ..results import Outcome, Picture, Place
from ..sandbox.wire import Raised

_LIBRARIES = {"numpy", "pandas", "scipy", "sklearn", "json", "statistics", "decimal"}
_KEPT = 50_000  # values of a wrong array


class Evidence(Struct, frozen=True, array_like=True):
    """What the code did instead, as plain data that two wrong answers can be compared by."""

    outcome: Outcome
    key: str
    shape: tuple[int, ...] | None = None
    data: bytes = b""
    tolerance: float = 0.0

    @classmethod
    def of_array(cls, outcome: Outcome, key: str, array: np.ndarray, tolerance: float) -> Self:
        if array.size > _KEPT:
            return cls(outcome, f"{key} of shape {array.shape}")
        return cls(outcome, key, array.shape, array.astype("<f8").tobytes(), float(tolerance))

    @property
    def values(self) -> np.ndarray:
        return np.frombuffer(self.data, "<f8")


class Arrays(NamedTuple):
    what: str
    got: np.ndarray
    expected: np.ndarray
    allowed: float


class Failure(BaseException):
    """The first thing that is wrong. `value` lets the message name the call that gave it.

    It is no `Exception`, so that `pytest.raises(Exception)` is not met by a hang or a blank.
    """

    def __init__(
        self,
        outcome: Outcome,
        reason: str,
        evidence: Evidence | None = None,
        *,
        value: object = None,
        place: Place | None = None,
        picture: Picture | None = None,
        raised: Raised | None = None,
    ) -> None:
        BaseException.__init__(self, reason)  # it may have other bases; see `failure_that_is`
        self.outcome = outcome
        self.reason = reason
        self.evidence = evidence or Evidence(outcome, reason)
        self.value = value
        self.place = place
        self.picture = picture
        self.raised = raised  # the student's exception, if there was one
        self.arrays: Arrays | None = None
        self.rests_on_tolerance = False  # whether the rule "largest" would have passed it

    def __str__(self) -> str:
        """As the student's own exception would say, for `pytest.raises(match=...)`."""
        return self.raised.message if self.raised else self.reason


def builtin_among(names: Iterable[str]) -> type[Exception] | None:
    """The first that is built in, and that takes just a message."""
    for kind in (getattr(builtins, name, None) for name in names):
        is_error = isinstance(kind, type) and issubclass(kind, Exception)
        if is_error and not kind.__name__.startswith(("Unicode", "ExceptionGroup")):  # type: ignore[union-attr]
            return kind
    return None


@lru_cache(maxsize=256)
def failure_that_is(*names: str) -> type[Failure]:
    """One that a check can catch as it would catch an exception of these classes."""
    kind = builtin_among(names)
    if kind is None:
        return Failure
    own = dict.fromkeys(error_called(name) for name in names if not hasattr(builtins, name))
    try:
        return type(kind.__name__, (Failure, *own, kind), {})
    except TypeError:  # they cannot be combined
        return type(kind.__name__, (Failure, kind), {})


@lru_cache(maxsize=256)
def error_called(name: str) -> type[Exception]:
    """A library's exception of that name, or else one that stands for the student's own."""
    pending = [Exception]
    while pending:
        kind = pending.pop()
        if kind.__name__ == name and kind.__module__.partition(".")[0] in _LIBRARIES:
            return kind
        pending += kind.__subclasses__()
    return type(name if name.isidentifier() else "Error", (Exception,), {})


class CheckError(Exception):
    """A fault in a check or in the reference, and so never the student's."""
