"""Expectations about what a call does, rather than about what it returns."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ..results import Outcome
from .failure import Evidence, Failure
from .standins import StandIn

FEWEST_STEPS = 1000  # always allowed: enough for helpers, and for loops over a few options
# Time is only a backstop, for work that is slow inside NumPy. No noise comes near these.
TIME_MARGIN = 10
SHORTEST_SECONDS = 0.05
_UNLIMITED = 2**62


@contextmanager
def expect_raises(kind: type[BaseException]) -> Iterator[None]:
    """The student's code must raise `kind`, or a subclass of it."""
    try:
        yield
    except Failure as failure:
        if not failure.raised or kind.__name__ not in failure.raised.kinds:
            if failure.outcome is Outcome.RAISED:
                failure.reason = f"Expected {kind.__name__}, but got {failure.reason}"
            raise
    else:
        raise Failure(Outcome.WRONG_VALUE, f"Expected {kind.__name__}, but nothing was raised")


def expect_unchanged(student: StandIn, argument: np.ndarray) -> None:
    """No call so far may have changed its copy of `argument`."""
    for changed, action in student._conversation.changed:
        if changed is argument:
            raise Failure(Outcome.WRONG_VALUE, "The call changed its argument", value=action)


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
