"""Expectations about what a call does, rather than about what it returns."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..results import Outcome
from .failure import Evidence, Failure
from .standins import StandIn

TRIES = 4  # the best counts: a first call pays for page faults and late imports
HOPELESS = 2  # times the budget; no noise explains this twice running, in one question


@contextmanager
def expect_raises(kind: type[BaseException]) -> Iterator[None]:
    """The student's code must raise `kind`, or a subclass of it."""
    try:
        yield
    except Failure as failure:
        if kind.__name__ not in failure.kinds:
            if failure.outcome is Outcome.RAISED:
                failure.reason = f"Expected {kind.__name__}, but got {failure.reason}"
            raise
    else:
        raise Failure(Outcome.WRONG_VALUE, f"Expected {kind.__name__}, but nothing was raised")


def expect_unchanged(student: StandIn, argument: np.ndarray) -> None:
    """No call so far may have changed its copy of `argument`."""
    for changed, step in student._conversation.changed:
        if changed is argument:
            raise Failure(Outcome.WRONG_VALUE, "The call changed its argument", value=step)


def expect_fast(mine: StandIn, model: StandIn, *args: object, ratio: float) -> tuple[Any, Any]:
    """`mine(*args)` may take `ratio` times the CPU time of `model(*args)`. Returns both results.

    The values in array arguments are shuffled between tries, and the results are those of the try
    that was fast enough, so neither a remembered answer nor a quick wrong one passes.
    """
    rng = np.random.default_rng(mine._conversation.seed)

    def shuffled(value: object) -> object:
        if not isinstance(value, np.ndarray):
            return value
        return rng.permutation(value.ravel()).reshape(value.shape)

    tries = [list(args), *(list(map(shuffled, args)) for _ in range(TRIES - 1))]
    models = [_timed(model, arguments) for arguments in tries]
    unit = max(min(seconds for _, seconds in models), 1e-6)
    link, taken = mine._conversation.link, []
    for arguments, (expected, _) in zip(tries, models, strict=True):
        got, seconds = _timed(mine, arguments)
        if seconds <= ratio * unit:
            mine._conversation.in_time = True
            return got, expected
        taken.append(seconds / unit)
        if min(taken) > HOPELESS * ratio and (len(taken) > 1 or link.hopeless == link.topic):
            link.hopeless = link.topic
            break
    reason = f"It took {min(taken):.0f} times the reference's CPU time; the limit is {ratio:g}"
    first = mine._conversation.steps[-len(taken)]
    raise Failure(Outcome.TOO_SLOW, reason, Evidence("too slow"), value=first)


def _timed(function: StandIn, args: list[object]) -> tuple[Any, float]:
    clock = function._conversation.link.cpu_seconds
    start = clock()
    result = function(*args)
    return result, clock() - start
