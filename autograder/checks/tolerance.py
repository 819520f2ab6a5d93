"""How far a number may be from the right one."""

import math
from contextvars import ContextVar
from typing import NamedTuple, Self

import numpy as np

from ..course.model import Tolerance

TOLERANCE = 2e-5  # this admits float32 arithmetic and little else
# Terms that cancel leave this much of the largest value, where the right result is 0.
_NOISE, _FLOAT32_NOISE = 1e-12, 1e-6

RULE: ContextVar[Tolerance] = ContextVar("rule", default=None)  # that of the running case


class Allowance(NamedTuple):
    tolerance: float
    within: float

    @classmethod
    def exact(cls) -> Self:
        return cls(0, 0)

    def of(self, got: np.ndarray, right: np.ndarray) -> np.ndarray:
        """For each value, or one for all."""
        if RULE.get() == "largest" or not self.tolerance:
            return self._by_largest(right)
        largest = _largest(right)
        noise = _NOISE * max(largest, 1)
        if any(array.dtype.kind == "f" and array.itemsize < 8 for array in (got, right)):
            noise = max(noise, _FLOAT32_NOISE * largest)
        sizes = np.abs(np.where(np.isfinite(right), right, 0).astype(float))
        return np.asarray(np.maximum(self.tolerance * sizes + noise, self.within))

    def wrong(self, got: np.ndarray, right: np.ndarray) -> np.ndarray:
        if RULE.get() == "largest":  # most results are near enough by the least that it allows
            is_off = ~(np.abs(np.subtract(got, right, dtype=float)) <= self.tolerance)
            if not is_off.any():
                return np.asarray(is_off)
        return _beyond(got, right, self.of(got, right))

    def is_all_that_fails(self, got: np.ndarray, right: np.ndarray) -> bool:
        """Whether an assignment that names no rule would have passed this under "largest"."""
        return RULE.get() is None and not _beyond(got, right, self._by_largest(right)).any()

    def _by_largest(self, right: np.ndarray) -> np.ndarray:
        return np.array(max(self.tolerance * max(_largest(right), 1), self.within))


def resemblance(array: np.ndarray) -> float:
    """How near another wrong result must be, to count as the same mistake."""
    return TOLERANCE * max(_largest(array), 1 if RULE.get() == "largest" else _NOISE)


def _largest(array: np.ndarray) -> float:
    largest = max(float(array.max(initial=0)), -float(array.min(initial=0)))
    return largest if math.isfinite(largest) else _largest(array[np.isfinite(array)])


def _beyond(got: np.ndarray, right: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    is_near = np.abs(np.subtract(got, right, dtype=float)) <= allowed
    if is_near.all():
        return np.asarray(~is_near)
    return np.asarray(~(is_near | (got == right) | (np.isnan(got) & np.isnan(right))))
