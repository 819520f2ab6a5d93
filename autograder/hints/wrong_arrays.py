"""Say how a wrong array stands to the right one: turned, scaled, shifted, or right only in part."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations

import numpy as np

from ..checks.diagnosis import TELLING
from ..checks.failure import Arrays
from ..results import Hint
from .wording import capital

_MOST_VALUES, _MOST_AXES = 20_000, 5
Likeness = tuple[str, str]  # a title that is the same for every case, and the words for this one


def array_hint(failures: Sequence[Arrays]) -> Hint | None:
    """The first likeness that holds in every failing case which compares the same thing."""
    same = [each for each in failures if each.what == failures[0].what]
    same = [each for each in same if max(each.got.size, each.expected.size) <= _MOST_VALUES]
    telling = [each for each in same if len(np.unique(each.expected)) >= TELLING]
    if not telling:
        return None
    with np.errstate(all="ignore"):
        found = [dict(_likenesses(each)) for each in telling]
    for title, words in found[0].items():
        if all(title in each for each in found):
            return Hint("array", title, f"{capital(telling[0].what)} {words}.")
    return None


def _likenesses(arrays: Arrays) -> Iterator[Likeness]:
    got, expected = arrays.got.astype(float), arrays.expected

    def close(one: np.ndarray, other: np.ndarray) -> bool:
        return one.shape == other.shape and bool((np.abs(one - other) <= arrays.allowed).all())

    if not got.size:
        yield "Empty", "is empty: a slice or a size leaves nothing along one of its axes"
        return
    if not np.isfinite(got).all():
        causes = "That comes of dividing by 0, of the logarithm of 0, or of too large a number"
        yield "Values that are not finite", f"holds infinities or NaN. {causes}"
        return
    if got.shape == expected.shape and not got.any():
        yield "All zeros", "is all zeros: no value is ever put into the array that you give back"
        return
    yield from _rearranged(got, expected, close)
    if got.shape == expected.shape:
        yield from _recomputed(got, expected, close)
        yield from _in_part(got, expected, close)
    else:
        yield from _resized(got, expected, close)


Close = Callable[[np.ndarray, np.ndarray], bool]


def _rearranged(got: np.ndarray, expected: np.ndarray, close: Close) -> Iterator[Likeness]:
    if got.size != expected.size or not close(np.sort(got, None), np.sort(expected, None)):
        return
    if close(got.squeeze(), expected.squeeze()):
        words = "an axis of length 1 too many" if got.ndim > expected.ndim else "too few axes"
        yield "Axes of length 1", f"has the right values, but {words}"
    if close(got.ravel(), expected.ravel()):
        yield (
            "Wrong shape",
            "has the right values in the right order, but is not in the right shape",
        )
    if got.ndim == expected.ndim <= _MOST_AXES:
        if any(close(got.transpose(order), expected) for order in permutations(range(got.ndim))):
            words = "transposed" if got.ndim == 2 else "with its axes in another order"
            yield "Transposed", f"has the right values, but {words}"
        pairs = [*combinations(range(got.ndim), 1), *combinations(range(got.ndim), 2)]
        if any(close(np.flip(got, axes), expected) for axes in pairs):
            yield "Reversed", "has the right values, but in reverse order along an axis"
    yield (
        "Values in the wrong places",
        "has all the right values, but in other places. Look at the order of the axes wherever "
        "you reshape or index: `reshape` never moves an axis",
    )


def _recomputed(got: np.ndarray, expected: np.ndarray, close: Close) -> Iterator[Likeness]:
    if close(-got, expected):
        yield "Wrong sign", "has the right values, with the opposite sign"
    if any(close(got, whole(expected)) for whole in (np.trunc, np.floor, np.round)):
        yield "Rounded", "has the right values cut to whole numbers, as an array of integers does"
    factor = float((got * expected).sum() / (expected * expected).sum())
    if factor and close(got / factor, expected):
        size = (
            f"{factor:.4g} times too large"
            if abs(factor) > 1
            else f"{1 / factor:.4g} times too small"
        )
        yield "Scaled", f"is right but for one factor: in the first such check, it is {size}"
    gap = got - expected
    if close(gap, np.full_like(gap, gap.flat[0])):
        yield "Shifted", "is off by the same amount everywhere"
    for axis in range(gap.ndim):
        rows = np.moveaxis(gap, axis, 0).reshape(gap.shape[axis], -1)
        if rows.shape[1] > 2 and close(rows, np.broadcast_to(rows[:, :1], rows.shape)):
            words = f"is off by one amount for each index along axis {axis}"
            yield f"Shifted along axis {axis}", f"{words}: a term is missing, or counted too often"


def _in_part(got: np.ndarray, expected: np.ndarray, close: Close) -> Iterator[Likeness]:
    for axis in range(got.ndim):
        mine, right = np.moveaxis(got, axis, 0), np.moveaxis(expected, axis, 0)
        agree = [close(*pair) and bool(pair[1].any()) for pair in zip(mine, right, strict=True)]
        leading = agree.index(False) if False in agree else 0
        along = f"along axis {axis}"
        if leading and not mine[leading:].any():
            words = f"is right at first, and all zeros from index {leading} {along} on"
            yield f"Stops early {along}", f"{words}: a loop or a slice ends too soon"
        if agree[0] and not any(agree[1:]):
            yield f"Only the first {along}", f"is right only for the first index {along}"
        if agree[-1] and not any(agree[:-1]):
            yield f"Only the last {along}", f"is right only for the last index {along}"
    first = (..., slice(1), slice(1))
    if got.ndim > 2 and got[first].size > 1 and close(got[first], expected[first]):
        others = np.abs(got - expected)[..., 1:, 1:]
        if others.size and not close(others, np.zeros_like(others)) and expected[first].any():
            words = "is right at the first position of its last two axes, and wrong further on"
            yield "Only the first position", f"{words}: look at how you move from one to the next"


def _resized(got: np.ndarray, expected: np.ndarray, close: Close) -> Iterator[Likeness]:
    if got.ndim != expected.ndim:
        return
    shared = tuple(slice(min(sizes)) for sizes in zip(got.shape, expected.shape, strict=True))
    spare = [mine - right for mine, right in zip(got.shape, expected.shape, strict=True)]
    if min(spare) >= 0 and not any(size % 2 for size in spare):
        middle = tuple(
            slice(s // 2, s // 2 + n) for s, n in zip(spare, expected.shape, strict=True)
        )
        if close(got[middle], expected):
            yield "A border too many", "is right in its middle, but has a border around that"
    if got[shared].size > 1 and close(got[shared], expected[shared]):
        ending = "ends too soon" if min(spare) < 0 else "goes on too long"
        yield f"It {ending}", f"starts right, but {ending}: look at how you work out its size"
