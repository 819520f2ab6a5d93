"""Expectations about what a call does, rather than about what it returns."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ..results import Outcome
from ..sandbox.operations import ARGUMENT
from .actions import Action
from .compare import is_equal
from .failure import CheckError, Evidence, Failure
from .standins import StandIn, Unseen

FEWEST_STEPS = 1000  # always allowed: enough for helpers, and for loops over a few options
# Time is only a backstop, for work that is slow inside NumPy. No noise comes near these.
TIME_MARGIN = 10
SHORTEST_SECONDS = 0.05
_UNLIMITED = 2**62


@contextmanager
def expect_raises(kind: type[BaseException] | str) -> Iterator[None]:
    """The student's code must raise `kind`, or a subclass of it. A class of theirs goes by name."""
    name = kind if isinstance(kind, str) else kind.__name__
    try:
        yield
    except Failure as failure:
        if not failure.raised or name not in failure.raised.kinds:
            if failure.outcome is Outcome.RAISED:
                failure.reason = f"Expected {name}, but got {failure.reason}"
            raise
    else:
        raise Failure(Outcome.WRONG_VALUE, f"Expected {name}, but nothing was raised")


def expect_unchanged(student: StandIn, argument: object) -> None:
    """No call so far may have changed its copy of `argument`."""
    conversation = student._conversation
    calls = [action for changed, action in conversation.changed if changed is argument]
    if not isinstance(argument, np.ndarray):
        for number, position, action in _uses(student, argument):
            now = _argument(student, number, position)
            if type(now) is not Unseen and not is_equal(now, argument):
                calls.append(action)
    if calls:
        raise Failure(Outcome.WRONG_VALUE, "The call changed its argument", value=calls[0])


def after_call(student: StandIn, argument: object) -> Any:
    """The far side's copy of `argument`, as the last call that was given it has left it."""
    uses = _uses(student, argument)
    if not uses:
        raise CheckError("`after_call` needs a value that was passed to a call")
    number, position, _ = uses[-1]
    return _argument(student, number, position)


def _uses(student: StandIn, argument: object) -> list[tuple[int, int, Action]]:
    return [
        (number, position, action)
        for number, action in enumerate(student._conversation.actions)
        for position, given in enumerate([*action.args, *action.kwargs.values()])
        if given is argument and action.op == "call"
    ]


def _argument(student: StandIn, number: int, position: int) -> Any:
    return student._do(ARGUMENT, number, position)


def expect_fast(mine: StandIn, model: StandIn, *args: object, ratio: float) -> tuple[Any, Any]:
    """`mine(*args)` may do `ratio` times the work of `model(*args)`. Returns both results.

    Work is counted in steps: turns of loops, and calls of Python functions. One step for every two
    values of the largest array is always allowed, so loops over rows pass, but none over values.
    """
    conversation = mine._conversation
    # A first call may spend its time on an import. The second cannot be answered from memory.
    shuffler = np.random.default_rng(conversation.seed.generate_state(4))
    tries = [args, [_shuffled(value, shuffler) for value in args]]
    models = [_measured(model, arguments, _UNLIMITED) for arguments in tries]
    largest = max((value.size for value in args if isinstance(value, np.ndarray)), default=0)
    steps = int(max(ratio * max(m.steps for m in models), largest // 2, FEWEST_STEPS))
    seconds = max(TIME_MARGIN * ratio * min(m.seconds for m in models), SHORTEST_SECONDS)
    reason = f"It took more than {TIME_MARGIN * ratio:g} times the reference's CPU time"
    for arguments, expected in zip(tries, models, strict=True):
        got = _measured(mine, arguments, steps)
        if got.steps > steps:
            reason = f"It took over {steps:,} steps (loop turns and calls), which is the limit"
            break
        if got.seconds <= seconds:
            conversation.in_time = True
            return got.result, expected.result
    raise Failure(Outcome.TOO_SLOW, reason, Evidence(Outcome.TOO_SLOW, "too slow"))


def _shuffled(value: object, shuffler: np.random.Generator) -> object:
    if not isinstance(value, np.ndarray):
        return value
    return shuffler.permutation(value.ravel()).reshape(value.shape)


class _Measured(NamedTuple):
    result: Any
    steps: int
    seconds: float


def _measured(function: StandIn, args: Iterable[object], max_steps: int) -> _Measured:
    conversation = function._conversation
    conversation.max_steps = max_steps
    start = conversation.link.cpu_seconds()
    try:
        result = function(*args)
    finally:
        conversation.max_steps = 0
    return _Measured(result, conversation.steps, conversation.link.cpu_seconds() - start)
