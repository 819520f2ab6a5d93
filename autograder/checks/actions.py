"""A record of what a check did to a namespace, and how to say one of them to a student."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, Literal

import numpy as np

from ..results import MAX_TEXT
from ..sandbox.operations import ARGUMENT, BINARY, COMPARISONS
from ..sandbox.tables import is_instance

SHOWN_IN_FULL = 16  # an array argument of up to this many values is printed


@dataclass(slots=True, eq=False)
class Action:
    op: Literal["get", "set", "call", "do"]
    owner: "Action | None"  # the action that gave the object; None for the notebook's globals
    name: str
    args: tuple[object, ...] = ()
    kwargs: dict[str, object] = field(default_factory=dict)
    result: Any = None
    reply: bytes = b""


def action_behind(value: object, actions: Sequence[Action]) -> Action | None:
    """The action that returned `value`, or is it; failing that, the last action."""
    if isinstance(value, Action):
        return value
    for action in reversed(actions):
        parts = action.result if type(action.result) in (list, tuple) else ()
        if value is not None and (action.result is value or any(part is value for part in parts)):
            return action
    return actions[-1] if actions else None


def describe(
    action: Action,
    actions: Sequence[Action],
    variables: Mapping[int, str],
    brief: Callable[[object], str],
) -> str:
    """Such as `Layer(2).apply(x), x of shape (3, 4)`. `variables` names arrays by their id."""
    arrays: dict[str, np.ndarray] = {}
    tables: dict[str, str] = {}

    def argument(value: object) -> str:
        if made_by := _made_by(value):
            return expression(made_by)
        if isinstance(value, FunctionType | np.ufunc):
            return variables.get(id(value), "function")
        if text := _small_table(value):
            name = variables.get(id(value), "table")
            return name if tables.setdefault(name, text) == text else brief(value)
        if not isinstance(value, np.ndarray):
            return brief(value)  # it may be something that the student's code returned
        name = variables.get(id(value), "array")
        while arrays.setdefault(name, value) is not value:
            name += "_"
        return name

    def expression(action: Action, owned: bool = True) -> str:
        if action.op == "do":
            return _operation(action.name, [*map(argument, action.args)])
        owner = expression(action.owner) if action.owner and owned else ""
        text = ".".join(filter(None, (owner, action.name)))
        if action.op != "call":
            return text
        keywords = [f"{key}={argument(value)}" for key, value in action.kwargs.items()]
        return f"{text}({', '.join([*map(argument, action.args), *keywords])})"

    clauses = [expression(action)]
    owners = list(_owners(action))
    earlier = actions[: actions.index(action)]
    own = [s for s in earlier if action.owner and s.owner is action.owner]
    assigned = {s.name: s.args[0] for s in own if s.op == "set"}
    history = [f"setting {' and '.join(assigned)}"] if assigned else []
    # What may have changed the object: its own methods, and calls that were given it or its owner.
    calls = [s for s in earlier if s.op == "call" and s not in owners]
    calls = [s for s in calls if s in own or any(_made_by(a) in owners for a in s.args)]
    history += [expression(s, owned=s not in own) for s in calls[-2:]]
    if history:
        clauses.append(f"after {', then '.join(history)}")
    clauses += [f"{n} of shape {a.shape}{_traits(a)}" for n, a in arrays.items() if not _short(a)]
    # Values are printed only if all of them can be, since only then can the sum be done by hand.
    every: dict[str, Any] = {**assigned, **arrays}
    shown = every if all(map(_short, every.values())) else arrays
    values = [f"{name} = {_listed(a)}{_traits(a)}" for name, a in shown.items() if _short(a)]
    values += [f"{name} = {text}" for name, text in tables.items()]
    return "\n".join([", ".join(clauses), *values])


def _small_table(value: Any) -> str:
    if not is_instance(value, "pandas", "DataFrame") or not 0 < value.size <= SHOWN_IN_FULL:
        return ""
    if any(column.dtype == object for _, column in value.items()):  # it may hold stand-ins
        return ""
    return f"DataFrame({value.to_dict('list')})"[:MAX_TEXT]


def _operation(name: str, operands: list[str]) -> str:
    if sign := (BINARY | COMPARISONS).get(name):
        return f" {sign} ".join(operands)
    if name == "getitem":
        return "{}[{}]".format(*operands)
    if name == "plot":
        return operands[0]
    if name == "contains":
        return "{1} in {0}".format(*operands)
    return "the argument, after the call" if name == ARGUMENT else f"{name}({', '.join(operands)})"


def _made_by(value: object) -> Action | None:
    return getattr(value, "_made_by", None) if hasattr(type(value), "_made_by") else None


def _owners(action: Action) -> Iterator[Action]:
    while action.owner:
        action = action.owner
        yield action


def _short(value: Any) -> bool:
    small = isinstance(value, np.ndarray) and 0 < value.size <= SHOWN_IN_FULL
    return small and (value.dtype.kind not in "fc" or np.array_equal(value, np.round(value, 3)))


def _listed(array: np.ndarray) -> object:
    return (array + 0.0 if array.dtype.kind == "f" else array).tolist()  # -0.0 + 0.0 is 0.0


def _traits(array: np.ndarray) -> str:
    traits = [] if array.dtype == float else [str(array.dtype)]
    traits += [] if array.flags.c_contiguous else ["not in C order"]
    return f" ({', '.join(traits)})" if traits else ""
