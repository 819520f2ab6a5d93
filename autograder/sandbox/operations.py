"""What a check can have done to an object of the far side, besides using its attributes."""

import hashlib
import math
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from .plots import read_plot

ARGUMENT = "argument"  # fetches an argument of an earlier request, as it is now
CONTAINERS = (tuple, list, dict)  # a result of these types can be handed back as the same object
BINARY = {
    **{"add": "+", "sub": "-", "mul": "*", "matmul": "@", "truediv": "/", "floordiv": "//"},
    **{"mod": "%", "pow": "**", "and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>"},
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_MOST_PARTS = 16
_ROUNDS = 200_000  # of hashing: about a twentieth of a second
_NOISE = 1e-9


def with_parts(container: Any) -> list[Any]:
    """Such as a result of `(output, cache)`, and each of the two."""
    if len(container) > _MOST_PARTS:
        return [container]
    return [container, *(container.values() if isinstance(container, dict) else container)]


def _truth(value: object) -> bool | None:
    """None if it would be true only because every object is."""
    if hasattr(type(value), "__bool__") or hasattr(type(value), "__len__"):
        return bool(value)
    return None


@lru_cache(maxsize=256)
def _digest(name: str, rounded: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", rounded.encode(), name.encode(), _ROUNDS).hex()[:32]


def fingerprint(name: str, number: float, digits: int) -> str:
    """Equal for numbers that agree to `digits` significant digits. It is slow on purpose."""
    return _digest(name, f"{number + 0.0:.{digits - 1}e}")


def _fingerprints(name: str, number: Any, digits: int) -> list[str]:
    """Two, if rounding errors could take a right answer to either side."""
    if not math.isfinite(number):
        raise ValueError(f"`{name}` is not a finite number")
    return sorted({fingerprint(name, float(number) * (1 + e), digits) for e in (-_NOISE, _NOISE)})


OPERATIONS: dict[str, Callable[..., object]] = {
    **{name: getattr(operator, f"__{name}__") for name in (*BINARY, *COMPARISONS)},
    **{name: getattr(operator, name) for name in ("neg", "pos", "abs", "invert", "index")},
    **{name: getattr(operator, name) for name in ("getitem", "setitem", "delitem", "contains")},
    **{each.__name__: each for each in (len, dir, iter, next, reversed, str, repr, format, round)},
    **{"int": int, "float": float, "isinstance": isinstance, "issubclass": issubclass},
    **{"bool": _truth, "fingerprints": _fingerprints, "plot": read_plot, "type": type},
}
