"""Compare a returned value with the right one: type, shape, finiteness, then values."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..results import Outcome, Picture
from .failure import Arrays, CheckError, Evidence, Failure
from .standins import StandIn, Unseen

# Scaled to the whole array, this admits float32 arithmetic and little else.
TOLERANCE = 2e-5
PICTURED = 12  # rows and columns, at most
NOTHING_RETURNED = "is None"
_RESULT = "the result"


def expect(condition: object, message: str) -> None:
    """Fail with `message`, which says what is wrong, unless `condition` holds."""
    if not condition:
        raise Failure(Outcome.WRONG_VALUE, message)


def expect_near(value: float, target: float, within: float, what: str) -> None:
    """A statistic that the check computed must lie `within` of `target`."""
    if not abs(value - target) <= within:
        reason = f"{_capital(what)} is {value:.4g}, expected {target:.4g} ± {within:.2g}"
        # Sampling noise grows and shrinks with the statistic itself.
        spread = within * abs(value / target) if target else within
        evidence = Evidence.of_array(Outcome.WRONG_VALUE, what, np.array(value), spread)
        raise Failure(Outcome.WRONG_VALUE, reason, evidence)


def expect_parts(got: object, *names: str) -> list[Any]:
    """`got` must be a tuple or list with one part for each of `names`."""
    if type(got) is Unseen:
        return [got] * len(names)
    if not isinstance(got, list) or len(got) != len(names):
        raise _wrong_type(got, _RESULT, f"{len(names)} values: ({', '.join(names)})")
    return got


def expect_equal(got: object, expected: object, what: str = _RESULT) -> None:
    """Exact equality of integers, strings and sequences of them. 3.0 is not the integer 3."""
    if Unseen in (type(got), type(expected)):
        return
    plain, right = _plain(got), _plain(expected)
    if not _same_kind(plain, right):
        raise _wrong_type(got, what, _kind(right))
    if plain != right:
        reason = f"{_capital(what)} is {_brief(plain)}, expected {_brief(right)}"
        raise Failure(Outcome.WRONG_VALUE, reason, value=got)


def expect_array(
    got: object,
    shape: Sequence[int | None] | None = None,
    what: str = _RESULT,
    integer: bool = False,
) -> np.ndarray:
    """`got` as an array of finite real numbers. None in `shape` matches any length."""
    if type(got) is Unseen:
        return got  # type: ignore[return-value]
    array = _numbers(got, what, "a number" if shape == () else "an array of numbers")
    if integer and array.dtype.kind not in "iu":
        raise _wrong_type(got, what, "integers")
    if shape is not None and array.shape != shape and not _fits(array.shape, shape):
        wanted = str(tuple(shape)).replace("None", "any") if shape else "a single number"
        found = f"has shape {array.shape}" if array.ndim else "is a single number"
        reason = f"{_capital(what)} {found}, expected {wanted}"
        evidence = _evidence(Outcome.WRONG_SHAPE, what, array)
        raise Failure(evidence.outcome, reason, evidence, value=got)
    if not (finite := np.isfinite(array)).all():
        index = np.unravel_index(finite.argmin(), array.shape)
        reason = f"{_capital(what)} is {array[index]}{_at(index)}; it must be finite"
        evidence = _evidence(Outcome.NOT_FINITE, what, array)
        raise Failure(evidence.outcome, reason, evidence, value=got)
    return array


def expect_close(
    got: object, expected: object, what: str = _RESULT, tolerance: float = TOLERANCE
) -> None:
    """Each value must be within `tolerance * max(1, largest expected magnitude)`."""
    if Unseen in (type(got), type(expected)):
        return
    right = np.asarray(expected, float)
    allowed = tolerance * float(np.abs(right).max(initial=1))
    if not allowed < np.inf:
        raise CheckError(f"the expected value of {what} is not finite")
    try:
        _expect_values(got, right, allowed, what)
    except Failure as failure:
        if failure.outcome is not Outcome.WRONG_TYPE:
            failure.arrays = Arrays(what, np.asarray(got), right, allowed)
        raise


def _expect_values(got: object, right: np.ndarray, allowed: float, what: str) -> None:
    array = expect_array(got, right.shape, what)
    wrong = np.abs(array - right) > allowed
    if wrong.any():
        index = np.unravel_index(wrong.argmax(), wrong.shape)
        reason = f"{_capital(what)} is {array[index]:.7g}, expected {right[index]:.7g}"
        if right.ndim:
            reason = (
                f"In {what}, {wrong.sum()} of {wrong.size} values differ;{_at(index)} "
                f"you have {array[index]:.7g}, expected {right[index]:.7g}"
            )
        evidence = _evidence(Outcome.WRONG_VALUE, what, array)
        picture = _picture(array, right, index, allowed)
        raise Failure(evidence.outcome, reason, evidence, value=got, picture=picture)


def _fits(shape: tuple[int, ...], pattern: Sequence[int | None]) -> bool:
    return len(shape) == len(pattern) and all(
        want in (length, None) for length, want in zip(shape, pattern, strict=True)
    )


def _numbers(got: object, what: str, wanted: str) -> np.ndarray:
    if isinstance(got, np.ndarray | np.generic | int | float) or _only_numbers(got):
        try:
            array = np.asarray(got)
        except ValueError:  # rows of unequal lengths
            raise _wrong_type(got, what, wanted) from None
        if array.dtype.kind in "biuf":
            return array
    raise _wrong_type(got, what, wanted)


def _only_numbers(got: object, depth: int = 8) -> bool:
    """NumPy would widen every item of a list to its longest string, at any cost in memory."""
    return isinstance(got, list | tuple) and all(
        isinstance(item, np.ndarray | np.generic | int | float)
        or (depth > 0 and _only_numbers(item, depth - 1))
        for item in got
    )


def _evidence(outcome: Outcome, what: str, array: np.ndarray) -> Evidence:
    scale = np.abs(array[np.isfinite(array)]).max(initial=1)
    return Evidence.of_array(outcome, what, array, TOLERANCE * float(scale))


def _picture(got: np.ndarray, right: np.ndarray, index: tuple, allowed: float) -> Picture | None:
    """The last two axes, where the first wrong value is."""
    yours, expected = (np.atleast_2d(a[index[:-2]]).astype(float) for a in (got, right))
    if not right.ndim or max(expected.shape) > PICTURED:
        return None
    caption = str([int(i) for i in index[:-2]]) if right.ndim > 2 else ""
    rows = [tuple(map(tuple, array.tolist())) for array in (yours, expected)]
    return Picture(caption, rows[0], rows[1], allowed)


def _wrong_type(got: object, what: str, wanted: str) -> Failure:
    found = NOTHING_RETURNED if got is None else f"is {_kind(got)}"
    reason = f"{_capital(what)} {found}, expected {wanted}"
    return Failure(Outcome.WRONG_TYPE, reason, value=got)


def _kind(value: object) -> str:
    match value:
        case StandIn() if value._handle.kind == "method":
            return "a method that has to be called, not a property or a plain attribute"
        case StandIn():
            return f"an object of type {value._handle.kind[:60]}"
        case np.ndarray():
            return f"an array of {value.dtype} with shape {value.shape}"
        case list() if len(value) <= 8 and all(isinstance(v, int | float | str) for v in value):
            return _brief(value)
        case list():
            return f"a sequence of length {len(value)}"
    names = {bool: "truth value", int: "integer", str: "string"}
    return f"the {names.get(type(value), type(value).__name__)} {_brief(value)}"


def _plain(value: object, depth: int = 8) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if 0 < value.size <= 1000 or value.shape == (0,) else value
    if isinstance(value, list | tuple) and depth and len(value) <= 100_000:
        return [_plain(item, depth - 1) for item in value]
    return value


def _same_kind(got: object, expected: object) -> bool:
    if isinstance(expected, list) and isinstance(got, list):
        pairs = zip(got, expected, strict=False)
        return all(_same_kind(*pair) for pair in pairs)
    return type(got) is type(expected) or (type(got), type(expected)) == (int, float)


def _brief(value: object) -> str:
    return reprlib.repr(tuple(value) if isinstance(value, list) else value)


def _at(index: tuple) -> str:
    return f" at {[int(i) for i in index]}" if index else ""


def _capital(what: str) -> str:
    """A name from the code, such as `d_total`, keeps its spelling."""
    return what[:1].upper() + what[1:] if what.startswith(("the ", "a ", "an ", "each ")) else what
