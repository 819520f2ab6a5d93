"""Compare a returned value with the right one: type, shape, finiteness, then values."""

from collections import deque
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ..results import Outcome, Picture
from ..sandbox.tables import is_instance
from .failure import Arrays, Evidence, Failure
from .standins import Unseen, brief
from .tables import PICTURED, expect_table, is_table
from .tolerance import TOLERANCE, Allowance, resemblance
from .words import RESULT, capital, kind_of, wrong_type

_MOST_LISTED = 100_000
_NUMBERS = (np.ndarray, np.generic, int, float, Fraction, Decimal)


def expect(condition: object, message: str) -> None:
    """Fail with `message`, which says what is wrong, unless `condition` holds."""
    if not condition:
        raise Failure(Outcome.WRONG_VALUE, message)


def expect_near(value: float, target: float, within: float, what: str) -> None:
    """A statistic that the check computed must lie `within` of `target`."""
    if not abs(value - target) <= within:
        reason = f"{capital(what)} is {value:.4g}, expected {target:.4g} ± {within:.2g}"
        # Sampling noise grows and shrinks with the statistic itself.
        spread = within * abs(value / target) if target else within
        evidence = Evidence.of_array(Outcome.WRONG_VALUE, what, np.array(value), spread)
        raise Failure(Outcome.WRONG_VALUE, reason, evidence)


def expect_parts(got: object, *names: str) -> list[Any]:
    """`got` must be a tuple or list with one part for each of `names`."""
    if type(got) is Unseen:
        return [got] * len(names)
    if not isinstance(got, list | tuple) or len(got) != len(names):
        raise wrong_type(got, RESULT, f"{len(names)} values: ({', '.join(names)})")
    return list(got)


def expect_equal(got: object, expected: object, what: str = RESULT) -> None:
    """Exact equality of any data. 3.0 is not the integer 3, but a list may stand for a tuple."""
    if Unseen in (type(got), type(expected)):
        return
    if is_table(expected):
        expect_table(got, expected, what, Allowance.exact())
        return
    plain, right = _plain(got), _plain(expected)
    if not _same_kind(plain, right):
        raise wrong_type(got, what, kind_of(right))
    if isinstance(right, dict | set | frozenset):
        _expect_same_keys(plain, right, what, got)
    if isinstance(right, dict):
        _expect_each(plain, right, what, expect_equal, got)
    elif not _equal(plain, right):
        reason = f"{capital(what)} is {_brief(plain)}, expected {_brief(right)}"
        raise Failure(Outcome.WRONG_VALUE, reason, value=got)


def is_equal(got: object, expected: object) -> bool:
    try:
        expect_equal(got, expected)
    except Failure:
        return False
    return True


def _equal(got: Any, right: Any) -> bool:
    if isinstance(right, list) and isinstance(got, list):
        return len(got) == len(right) and all(map(_equal, got, right))
    if isinstance(right, dict) or is_table(right):
        return is_equal(got, right)
    if isinstance(right, np.ndarray) or isinstance(got, np.ndarray):
        return np.array_equal(got, right)
    return got is right or (got == right) is True or (got != got and right != right) is True


def _expect_same_keys(got: Any, right: Any, what: str, whole: object) -> None:
    for these, others, verb in [(right, got, "lacks"), (got, right, "should not have")]:
        if stray := sorted(brief(each) for each in these if each not in others):
            more = f" and {len(stray) - 1} more" if stray[1:] else ""
            reason = f"{capital(what)} {verb} {stray[0]}{more}"
            raise Failure(Outcome.WRONG_VALUE, reason, value=whole)


def _expect_each(got: Any, right: Any, what: str, one: Callable[..., None], whole: object) -> None:
    for key in right if isinstance(right, dict) else range(len(right)):
        try:
            one(got[key], right[key], f"{what} at [{brief(key)}]")
        except Failure as failure:
            failure.value = whole
            raise


def expect_array(
    got: object,
    shape: Sequence[int | None] | None = None,
    what: str = RESULT,
    integer: bool = False,
) -> np.ndarray:
    """`got` as an array of finite real numbers. None in `shape` matches any length."""
    if type(got) is Unseen:
        return got  # type: ignore[return-value]
    array = _shaped(got, shape, what, integer)
    _expect_finite(array, np.isfinite(array), what, got)
    return array


def _shaped(
    got: object, shape: Sequence[int | None] | None, what: str, integer: bool = False
) -> np.ndarray:
    array = _numbers(got, what, "a number" if shape == () else "an array of numbers")
    if integer and array.dtype.kind not in "iu":
        raise wrong_type(got, what, "integers")
    if shape is not None and array.shape != shape and not _fits(array.shape, shape):
        wanted = str(tuple(shape)).replace("None", "any") if shape else "a single number"
        found = f"has shape {array.shape}" if array.ndim else "is a single number"
        reason = f"{capital(what)} {found}, expected {wanted}"
        evidence = _evidence(Outcome.WRONG_SHAPE, what, array)
        raise Failure(evidence.outcome, reason, evidence, value=got)
    return array


def _expect_finite(array: np.ndarray, is_fine: np.ndarray, what: str, got: object) -> None:
    if not is_fine.all():
        index = np.unravel_index(is_fine.argmin(), array.shape)
        reason = f"{capital(what)} is {array[index]}{_at(index)}; it must be finite"
        evidence = _evidence(Outcome.NOT_FINITE, what, array)
        raise Failure(evidence.outcome, reason, evidence, value=got)


def expect_close(
    got: object,
    expected: object,
    what: str = RESULT,
    tolerance: float = TOLERANCE,
    within: float = 0,
) -> None:
    """Numbers must agree within `tolerance` of their size, or `within`; all else must be equal."""
    if Unseen in (type(got), type(expected)):
        return
    allowance = Allowance(tolerance, within)
    if is_table(expected):
        expect_table(got, expected, what, allowance)
        return
    right = _as_numbers(expected)
    if right is None:
        _expect_close_parts(got, expected, what, allowance)
    elif right.dtype.kind == "c":
        array = _as_numbers(got)
        if array is None:
            raise wrong_type(got, what, "complex numbers")
        mine, right = (np.stack([a.real, a.imag], axis=-1) for a in (array, right))
        expect_close(mine, right, f"{what}, as real and imaginary parts,", tolerance, within)
    else:
        _expect_values(got, right, allowance, what)


def _expect_close_parts(got: Any, expected: Any, what: str, allowance: Allowance) -> None:
    if isinstance(expected, dict) and isinstance(got, dict):
        _expect_same_keys(got, expected, what, got)
    elif not isinstance(expected, list | tuple):
        expect_equal(got, expected, what)
        return
    elif not isinstance(got, list | tuple) or len(got) != len(expected):
        raise wrong_type(got, what, f"{len(expected)} values")
    one = partial(expect_close, tolerance=allowance.tolerance, within=allowance.within)
    _expect_each(got, expected, what, one, got)


def _expect_values(got: object, right: np.ndarray, allowance: Allowance, what: str) -> None:
    array = None
    try:
        array = _numbers(got, what, "an array of numbers" if right.ndim else "a number")
        if array.shape != right.shape:
            _shaped(got, right.shape, what)
        if (wrong := allowance.wrong(array, right)).any():
            _expect_finite(array, np.isfinite(array) | ~np.isfinite(right), what, got)
            raise _differing(got, array, right.astype(float), wrong, what, allowance)
    except Failure as failure:
        if array is not None and np.isfinite(right).all():
            least = float(allowance.of(array, right).min(initial=np.inf))
            failure.arrays = Arrays(what, array, right.astype(float), least)
        raise


def _differing(
    got: object,
    array: np.ndarray,
    right: np.ndarray,
    wrong: np.ndarray,
    what: str,
    allowance: Allowance,
) -> Failure:
    index = np.unravel_index(wrong.argmax(), wrong.shape)
    reason = f"{capital(what)} is {array[index]:.7g}, expected {right[index]:.7g}"
    if right.ndim:
        reason = (
            f"In {what}, {wrong.sum()} of {wrong.size} values differ;{_at(index)} "
            f"you have {array[index]:.7g}, expected {right[index]:.7g}"
        )
    evidence = _evidence(Outcome.WRONG_VALUE, what, array)
    least = np.broadcast_to(allowance.of(array, right), right.shape)[wrong].min()
    picture = _picture(array, right, index, float(least))
    failure = Failure(evidence.outcome, reason, evidence, value=got, picture=picture)
    failure.rests_on_tolerance = allowance.is_all_that_fails(array, right)
    return failure


def _fits(shape: tuple[int, ...], pattern: Sequence[int | None]) -> bool:
    return len(shape) == len(pattern) and all(
        want in (length, None) for length, want in zip(shape, pattern, strict=True)
    )


def _numbers(got: object, what: str, wanted: str) -> np.ndarray:
    array = _as_numbers(got)
    if array is None or array.dtype.kind == "c":
        raise wrong_type(got, what, wanted)
    return array


def _as_numbers(value: Any) -> np.ndarray | None:
    if type(value) is not np.ndarray:
        value = _as_array(value)
        if not isinstance(value, (*_NUMBERS, complex)) and not _only_numbers(value):
            return None
    try:
        array = np.asarray(value)
        if array.dtype == object and _only_numbers(array.ravel().tolist(), depth=0):
            array = array.astype(float)  # large integers, fractions and decimals
    except (ValueError, TypeError, OverflowError):  # rows of unequal lengths, say
        return None
    return array if array.dtype.kind in "biufc" else None


def _as_array(value: Any) -> Any:
    """The values alone of a series, a table or a tensor."""
    if is_instance(value, "torch", "Tensor"):
        return value.detach().numpy()
    if is_instance(value, "pandas", "Series", "Index", "DataFrame", "Categorical"):
        return np.asarray(value)
    return np.asarray(value) if type(value) is range else value


def _only_numbers(got: object, depth: int = 8) -> bool:
    """NumPy would widen every item of a list to its longest string, at any cost in memory."""
    return isinstance(got, list | tuple) and all(
        isinstance(item, int | float | complex | Fraction | Decimal)
        or (isinstance(item, np.ndarray | np.generic) and item.dtype.kind in "biufc")
        or (depth > 0 and _only_numbers(item, depth - 1))
        for item in got
    )


def _evidence(outcome: Outcome, what: str, array: np.ndarray) -> Evidence:
    return Evidence.of_array(outcome, what, array, resemblance(array))


def _picture(got: np.ndarray, right: np.ndarray, index: tuple, allowed: float) -> Picture | None:
    """The last two axes, where the first wrong value is."""
    yours, expected = (np.atleast_2d(a[index[:-2]]).astype(float) for a in (got, right))
    if not right.ndim or max(expected.shape) > PICTURED:
        return None
    caption = str([int(i) for i in index[:-2]]) if right.ndim > 2 else ""
    rows = [tuple(map(tuple, array.tolist())) for array in (yours, expected)]
    return Picture(caption, rows[0], rows[1], allowed)


def _plain(value: Any, depth: int = 8) -> Any:
    if type(value) in (int, str, float, bool):
        return value
    value = _as_array(value) if not is_instance(value, "pandas", "DataFrame") else value
    if isinstance(value, np.ndarray | np.generic):
        is_listed = 0 < value.size <= _MOST_LISTED or value.shape == (0,)
        return value.tolist() if is_listed else value
    if isinstance(value, list | tuple | deque) and depth and len(value) <= _MOST_LISTED:
        return [_plain(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return dict(value)
    return set(value) if isinstance(value, frozenset) else value


def _same_kind(got: object, expected: object) -> bool:
    if isinstance(expected, list) and isinstance(got, list):
        pairs = zip(got, expected, strict=False)
        return all(_same_kind(*pair) for pair in pairs)
    if is_table(expected):
        return True  # it has a comparison of its own
    return type(got) is type(expected) or (type(got), type(expected)) == (int, float)


def _brief(value: object) -> str:
    return brief(tuple(value[:100]) if isinstance(value, list) else value)


def _at(index: tuple) -> str:
    return f" at {[int(i) for i in index]}" if index else ""
