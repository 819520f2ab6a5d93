"""Pass a case on its replies alone, if all that it does with their floats is `expect_close`.

That is proved, not assumed: the case is run once with each float result sealed in an object that
only `expect_close` can open. If it still passes, those comparisons are the whole of its verdict.
They can only grant a pass. Anything else is left to the check itself.
"""

from collections.abc import Collection
from itertools import repeat
from typing import Any, NoReturn

import numpy as np

from ..sandbox import wire


class Touched(BaseException):
    """Not an `Exception`, which a check could catch, or a case would report."""


class Sealed:
    """Stands for a float, or an array of them. Operators are absent, so they fail too."""

    def __init__(self, value: float | np.ndarray) -> None:
        self.state = type(value), np.shape(value), []  # type: ignore[var-annotated]

    def _refuse(self, *args: object) -> NoReturn:
        raise Touched

    # `isinstance` asks for `__class__`, and NumPy for `__array_interface__`.
    __getattribute__ = __bool__ = __eq__ = __ne__ = __hash__ = _refuse
    __repr__ = __str__ = __format__ = _refuse


def opened(sealed: Sealed) -> tuple[type, tuple[int, ...], list[tuple[np.ndarray, float]]]:
    """The value's type and shape, and each array that it must be close to, with how close."""
    return object.__getattribute__(sealed, "state")  # type: ignore[no-any-return]


def seal(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(seal, value))
    return Sealed(value) if _is_float(value) else value


def is_close(got: Any, right: np.ndarray, allowed: float) -> bool:
    alike = _is_float(got) and _shape(got) == right.shape
    return alike and bool(np.maximum.reduce(abs(got - right), None, initial=0) <= allowed)


def satisfies(got: Any, model: Any, asked: Collection[str]) -> bool:
    """Whether a check must treat `got` as it treated `model`, which has been through it sealed.

    `asked` holds each `.attribute` that it asked for. An object's other methods are nothing to it.
    """
    if type(model) is Sealed:
        kind, shape, wanted = opened(model)
        alike = _is_float(got) and (_shape(got), type(got)) == (shape, kind)
        return alike and all(is_close(got, *comparison) for comparison in wanted)
    if type(model) is list:
        alike = type(got) is list and len(got) == len(model)
        return alike and all(map(satisfies, got, model, repeat(asked)))
    if type(got) is wire.Handle and hasattr(model, "_handle"):
        others = set(got.methods).symmetric_difference(model._handle.methods)
        same = (got.id, got.name) == (model._handle.id, "")
        return same and not any(f".{name}" in asked for name in others)
    return type(got) is type(model) and type(got) in (int, str, type(None)) and got == model


def _shape(value: float | np.ndarray) -> tuple[int, ...]:
    return getattr(value, "shape", ())  # `np.shape` takes longer than the comparison


def _is_float(value: object) -> bool:
    return type(value) is float or (type(value) is np.ndarray and value.dtype.kind == "f")
