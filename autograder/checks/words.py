"""How a failure's message speaks of a value."""

from typing import Any

import numpy as np

from ..results import Outcome
from .failure import Failure
from .standins import StandIn, brief

NOTHING_RETURNED = "is None"
RESULT = "the result"
_NAMES = {bool: "truth value", int: "integer", str: "string", dict: "dictionary"}


def wrong_type(got: object, what: str, wanted: str) -> Failure:
    found = NOTHING_RETURNED if got is None else f"is {kind_of(got)}"
    reason = f"{capital(what)} {found}, expected {wanted}"
    return Failure(Outcome.WRONG_TYPE, reason, value=got)


def kind_of(value: Any) -> str:
    if type(value) is StandIn:
        if value._handle.kind == "method":
            return "a method that has to be called, not a property or a plain attribute"
        return f"an object of type {value._handle.kind[:60]}"
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with shape {value.shape}"
    if isinstance(value, list | tuple):
        if len(value) <= 8 and all(isinstance(v, int | float | str | np.number) for v in value):
            return brief(tuple(value))
        return f"a sequence of length {len(value)}"
    if isinstance(value, np.generic):
        value = value.item()
    if (said := brief(value)).startswith("<"):
        return f"a {said[1:-1]}"
    return f"the {_NAMES.get(type(value), type(value).__name__)} {said}"


def capital(what: str) -> str:
    """A name from the code, such as `d_total`, keeps its spelling."""
    return what[:1].upper() + what[1:] if what.startswith(("the ", "a ", "an ", "each ")) else what
