"""A record of the calls that a check made, and how to say one of them to a student."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

SHOWN_IN_FULL = 16  # an array argument of up to this many values is printed


@dataclass(slots=True, eq=False)
class Step:
    op: Literal["get", "set", "call"]
    owner: "Step | None"  # the step that gave the object; None for the notebook's globals
    name: str
    args: tuple[object, ...] = ()
    kwargs: dict[str, object] = field(default_factory=dict)
    result: object = None


def step_behind(value: object, steps: Sequence[Step]) -> Step | None:
    """The step that returned `value`, or is it; failing that, the last step."""
    if isinstance(value, Step):
        return value
    for step in reversed(steps):
        parts = step.result if isinstance(step.result, list) else ()
        if value is not None and (step.result is value or any(part is value for part in parts)):
            return step
    return steps[-1] if steps else None


def describe(step: Step, steps: Sequence[Step], variables: Mapping[int, str]) -> str:
    """Such as `Layer(2).apply(x), x of shape (3, 4)`. `variables` names arrays by their id."""
    arrays: dict[str, np.ndarray] = {}

    def argument(value: object) -> str:
        if made_by := _made_by(value):
            return expression(made_by)
        if not isinstance(value, np.ndarray):
            return reprlib.repr(value)  # it may be something that the student's code returned
        name = variables.get(id(value), "array")
        while arrays.setdefault(name, value) is not value:
            name += "_"
        return name

    def expression(step: Step, owned: bool = True) -> str:
        owner = expression(step.owner) if step.owner and owned else ""
        text = ".".join(filter(None, (owner, step.name)))
        if step.op != "call":
            return text
        keywords = [f"{key}={argument(value)}" for key, value in step.kwargs.items()]
        return f"{text}({', '.join([*map(argument, step.args), *keywords])})"

    clauses = [expression(step)]
    owners = list(_owners(step))
    earlier = steps[: steps.index(step)]
    own = [s for s in earlier if step.owner and s.owner is step.owner]
    assigned = {s.name: s.args[0] for s in own if s.op == "set"}
    history = [f"setting {' and '.join(assigned)}"] * bool(assigned)
    # What may have changed the object: its own methods, and calls that were given it or its owner.
    calls = [s for s in earlier if s.op == "call" and s not in owners]
    calls = [s for s in calls if s in own or any(_made_by(a) in owners for a in s.args)]
    history += [expression(s, owned=s not in own) for s in calls[-2:]]
    clauses += [f"after {', then '.join(history)}"] * bool(history)
    clauses += [f"{n} of shape {a.shape}{_traits(a)}" for n, a in arrays.items() if not _short(a)]
    # Values are printed only if all of them can be, since only then can the sum be done by hand.
    every: dict[str, Any] = {**assigned, **arrays}
    shown = every if all(map(_short, every.values())) else arrays
    values = [f"{name} = {_listed(a)}{_traits(a)}" for name, a in shown.items() if _short(a)]
    return "\n".join([", ".join(clauses), *values])


def _made_by(value: object) -> Step | None:
    return getattr(value, "_made_by", None)


def _owners(step: Step) -> Iterator[Step]:
    while step.owner:
        yield (step := step.owner)


def _short(value: Any) -> bool:
    small = isinstance(value, np.ndarray) and 0 < value.size <= SHOWN_IN_FULL
    return small and np.array_equal(value, np.round(value, 3))


def _listed(array: np.ndarray) -> object:
    return (array + 0.0 if array.dtype.kind == "f" else array).tolist()  # -0.0 + 0.0 is 0.0


def _traits(array: np.ndarray) -> str:
    traits = [] if array.dtype == float else [str(array.dtype)]
    traits += [] if array.flags.c_contiguous else ["not in C order"]
    return f" ({', '.join(traits)})" if traits else ""
