"""Name the condition: the one thing that every failing public case has, and no passing one."""

import ast
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from ..sandbox import wire
from .trials import Trial

_LARGE = 500
_FEWEST_PASSING = 2  # one case may pass by luck
Signatures = dict[str, dict[str, object]]  # each parameter's default, by function or class


def condition(trials: Sequence[Trial], blanks: frozenset[str]) -> str:
    """A sentence, or nothing. The template's definitions, `blanks`, name the parameters."""
    failing = [trial for trial in trials if not trial.verdict.passed]
    failing = [trial for trial in failing if trial.verdict.member == failing[0].verdict.member]
    step = _steps(failing[0])[-1]
    # Only a case that got as far can say that the code is right without the condition.
    passing = [trial for trial in trials if trial.verdict.passed and step in _steps(trial)]
    if len(passing) < _FEWEST_PASSING:
        return ""
    bad = [_traits(trial, _signatures(blanks)) for trial in failing]
    good = [_traits(trial, _signatures(blanks)) for trial in passing]
    common = set(bad[0]).intersection(*bad).difference(*good)
    has_twin = any(set(one) - set(other) == common for one in bad for other in good)
    if len(common) != 1 or not (has_twin or len(bad) > 1):
        return ""
    return f"Of the public checks, it fails only when {common.pop()}."


def _requests(trial: Trial) -> Iterator[wire.Request]:
    for data in trial.requests:
        request = wire.read_request(data, lambda handle: None)
        if isinstance(request, wire.Request):
            yield request


def _steps(trial: Trial) -> list[str]:
    return [request.name for request in _requests(trial)]


def _traits(trial: Trial, signatures: Signatures) -> set[str]:
    found, numbers = set[str](), dict[str, int]()
    for request in _requests(trial):
        if request.op != "call":
            continue
        defaults = signatures.get(request.name, {})
        given = defaults | dict(zip(defaults, request.args, strict=False)) | request.kwargs
        own = {name: value for name, value in given.items() if type(value) is int}
        found.update(_of_numbers(own, defaults))
        numbers |= own
        first = next(iter([*request.args, *request.kwargs.values()]), None)
        if isinstance(first, np.ndarray) and first.size:
            found.update(_of_array(first, request.name, numbers))
    calls = [r for r in _requests(trial) if r.op == "call" and r.target]
    for one, other in combinations(calls, 2):
        if (one.name, one.target) == (other.name, other.target):
            found.add(f"`{one.name}` is called a second time")
    return found


def _of_numbers(numbers: dict[str, int], defaults: dict[str, object]) -> Iterator[str]:
    for name, value in numbers.items():
        usual = defaults.get(name)
        if type(usual) is int:
            yield f"`{name}` is {usual}" if value == usual else f"`{name}` is not {usual}"
        elif value > 1:
            yield f"`{name}` is above 1"
    for (one, value), (other, another) in combinations(numbers.items(), 2):
        if one[:-1] == other[:-1] and value != another:  # such as `size_x` and `size_y`
            yield f"`{one}` and `{other}` differ"


def _of_array(array: np.ndarray, call: str, numbers: dict[str, int]) -> Iterator[str]:
    given = f"the array given to `{call}`"
    if array.ndim > 2 and array.shape[-1] != array.shape[-2]:
        yield "the last two axes of its input differ in length: it is right on square ones"
    if array.ndim > 1 and array.shape[0] > 1:
        yield "the first axis of its input is longer than 1"
    if array.ndim > 2 and array.shape[1] > 1:
        yield "the second axis of its input is longer than 1"
    if array.dtype.kind in "iu":
        yield f"{given} holds integers"
    if not array.flags.c_contiguous:
        yield f"{given} is not in C order in memory"
    if array.dtype.kind in "iuf":
        if array.max() < 0:
            yield f"every value of {given} is negative"
        if np.abs(array).max() > _LARGE:
            yield f"{given} holds values of great size"
        if len(np.unique(array)) <= array.size // 2:
            yield f"{given} holds equal values"
    for name, value in numbers.items():
        if array.ndim > 2 and value > 1 and "size" in name and array.shape[-1] % value:
            yield f"`{name}` does not divide the size of its input"


@lru_cache(maxsize=1)
def _signatures(blanks: Collection[str]) -> Signatures:
    found = {}
    for node in (node for blank in blanks for node in ast.parse(blank).body):
        function: ast.stmt | None = node
        if isinstance(node, ast.ClassDef):
            function = next((n for n in node.body if getattr(n, "name", "") == "__init__"), None)
        if isinstance(function, ast.FunctionDef):
            names = [each.arg for each in function.args.args if each.arg != "self"]
            defaults = [getattr(value, "value", None) for value in function.args.defaults]
            values = [None] * (len(names) - len(defaults)) + defaults
            found[getattr(node, "name", "")] = dict(zip(names, values, strict=True))
    return found
