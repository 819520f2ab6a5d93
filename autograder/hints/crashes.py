"""Explain an exception by what its line worked on, and by how the code came to that line."""

import re

from ..checks.case import Verdict
from ..results import Hint
from ..sandbox.wire import Raised
from .wording import capital, listed, quoted

_NOT_AN_INTEGER = re.compile(
    r"'(numpy\.)?float\d*' object cannot be interpreted as an integer|slice indices must be int"
    r"|only integers, slices|indices must be integers|`pad_width` must be of integral type"
)
# For these the cause is known, so no edit need be tried.
_CERTAIN = {
    r"only (0-dimensional|length-1|size-1) arrays can be converted|ndim > 0 to a scalar": (
        "An array used as one number",
        "hands an array to something that takes one number, such as `float` or `int`. NumPy no "
        "longer allows that even for an array of one value: index the value out of it",
    ),
    r"`?(itemset|ptp|newbyteorder|tostring)`? was removed|no attribute '(itemset|tostring)'": (
        "A method that NumPy has removed",
        "calls a method that NumPy 2 has removed. Assign by index, or use NumPy's function",
    ),
    r"unexpected keyword argument 'newshape'": (
        "A keyword that NumPy has removed",
        "uses the keyword `newshape`, which NumPy has removed. Pass the shape without a keyword",
    ),
    r"mode '\w+' is not supported": (
        "An option that does not exist",
        "asks for a mode that this function does not have. Its documentation lists those it has",
    ),
}
_LIKELY = {
    r"setting an array element with a sequence": (
        "An array stored in one element",
        "puts an array where there is room for one number. Even an array of one value is refused",
    ),
    r"broadcast|shape-mismatch|shape mismatch": (
        "Shapes that do not fit",
        "combines arrays whose shapes do not fit each other",
    ),
    r"^matmul|not aligned": (
        "Shapes that do not fit",
        "multiplies arrays whose inner sizes differ",
    ),
    r"cannot reshape": (
        "A reshape to another size",
        "reshapes an array to a shape that holds another number of values",
    ),
    r"axis -?\d+ is out of bounds|axes don't match|too many indices": (
        "An axis that is not there",
        "uses more axes, or other axes, than its array has",
    ),
    r"out of bounds|index out of range": ("An index out of range", "indexes past the end"),
    r"zero-size array|empty sequence": ("An empty slice", "works on an array that is empty"),
    r"values to unpack": (
        "Unpacking",
        "unpacks into another number of names than there are values",
    ),
    r"by zero": ("Division by zero", "divides by zero"),
    r"NoneType": ("A value that is None", "uses a value that is None"),
    r"required positional argument|positional arguments? but|unexpected keyword|multiple values": (
        "A call with the wrong arguments",
        "calls a function with other arguments than it takes",
    ),
    r"Cannot cast ufunc": (
        "Fractions added to integers",
        "changes an array of integers in place, by values that are not integers",
    ),
    r"truth value of an array": ("An array as a condition", "uses a whole array as one condition"),
    r"before assignment|not associated with a value": (
        "A variable that was never set",
        "uses a variable that has been given no value on the way there",
    ),
    r"object has no attribute": (
        "An attribute that was never set",
        "reads an attribute that the object does not have at that point",
    ),
}
_OF_SHAPES_ALONE = {"An array used as one number", "An array stored in one element"}


def certain_cause(verdict: Verdict) -> Hint | None:
    crash = _crash(verdict)
    if crash and crash.division and _NOT_AN_INTEGER.search(crash.message):
        assert crash.place
        text = f"{capital(quoted(crash.division))} divides with `/`, which always gives a float"
        needs = "that line" if crash.division.line == crash.place.line else quoted(crash.place)
        return Hint("crash", "A float for an integer", f"{text}, but {needs} needs an integer.")
    return _explained(crash, _CERTAIN) if crash else None


def crash_hint(verdict: Verdict) -> Hint | None:
    """Whatever the exception, its line and its values are true."""
    crash = _crash(verdict)
    if crash is None:
        return None
    if _NOT_AN_INTEGER.search(crash.message):
        return _hint(crash, "A float for an integer", "needs an integer, and is given none")
    if crash.kinds[0] == "AssertionError" or (crash.place and "raise " in crash.place.source):
        return _hint(crash, "A right input refused", "refuses an input that the question allows")
    hint = _explained(crash, _LIKELY)
    if hint is None and crash.values:
        return _hint(crash, "An error", f"raises {crash.kinds[0]}")
    return hint


def _crash(verdict: Verdict) -> Raised | None:
    raised = verdict.failure.raised if verdict.failure else None
    return raised if raised and raised.place else None


def _explained(crash: Raised, causes: dict[str, tuple[str, str]]) -> Hint | None:
    for sign, (title, text) in causes.items():
        if re.search(sign, crash.message):
            return _hint(crash, title, text)
    return None


def _hint(crash: Raised, title: str, what: str) -> Hint:
    assert crash.place
    text = f"{capital(quoted(crash.place))} {what}."
    values = crash.values
    if title in _OF_SHAPES_ALONE:
        values = [said for said in values if " has shape " in said]
    if values:
        text += f" There, {listed(values)}."
    if crash.callers:
        text += f" It was called from {quoted(crash.callers[0])}."
    return Hint("crash", title, text)
