"""Expectations about what a call does, rather than about what it returns."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from ..results import Outcome
from ..sandbox.fuse import FuseBlown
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
    shuffle = partial(_shuffled, mine._conversation.seed)
    tries = [
        list(args),
        *([shuffle(turn, *each) for each in enumerate(args)] for turn in range(1, TRIES)),
    ]
    models = [_timed(model, arguments) for arguments in tries]
    unit = max(min(seconds for _, seconds in models), 1e-6)
    conversation = mine._conversation
    link, first = conversation.link, len(conversation.steps)
    taken: list[float] = []
    for arguments, (expected, _) in zip(tries, models, strict=True):
        # Once a call has run to its end, the code is warm, and a later one can be cut short.
        warm = bool(taken) or link.hopeless == link.topic
        conversation.fuse = warm * 1.1 * HOPELESS * ratio * unit
        got, seconds = _timed(mine, arguments)
        conversation.fuse = 0
        if seconds <= ratio * unit and got is not FuseBlown:
            conversation.in_time = True
            return got, expected
        taken.append(seconds / unit)
        if warm and min(taken) > HOPELESS * ratio:
            link.hopeless = link.topic
            break
    reason = (
        f"It took at least {min(taken):.0f} times the reference's CPU time; the limit is {ratio:g}"
    )
    raise Failure(Outcome.TOO_SLOW, reason, Evidence("too slow"), value=conversation.steps[first])


def _shuffled(seed: SeedSequence, turn: int, position: int, value: object) -> object:
    if not isinstance(value, np.ndarray):
        return value
    return value.take(_order(seed, turn, position, value.size)).reshape(value.shape)


@lru_cache(maxsize=64)
def _order(seed: SeedSequence, turn: int, position: int, size: int) -> np.ndarray:
    """The same for each submission, and slower to draw than a quick answer is to run."""
    return np.random.default_rng([*seed.generate_state(4), turn, position]).permutation(size)


def _timed(function: StandIn, args: list[object]) -> tuple[Any, float]:
    clock = function._conversation.link.cpu_seconds
    start = clock()
    try:
        result = function(*args)
    except Failure as failure:
        if FuseBlown.__name__ not in failure.kinds:
            raise
        result = FuseBlown
    return result, clock() - start
