"""How a check fails, and the evidence that the failure leaves for diagnosis."""

from contextvars import ContextVar

import numpy as np
from msgspec import Struct

from ..results import Outcome, Picture, Place


class Evidence(Struct, frozen=True, array_like=True):
    """What the code did instead, in a form that two wrong answers can be compared by."""

    key: str
    values: np.ndarray | None = None
    tolerance: float = 0.0


class Failure(AssertionError):
    """The first thing that is wrong. `value` lets the message name the call that gave it."""

    def __init__(
        self,
        outcome: Outcome,
        reason: str,
        evidence: Evidence | None = None,
        *,
        value: object = None,
        place: Place | None = None,
        picture: Picture | None = None,
        kinds: tuple[str, ...] = (),
    ) -> None:
        super().__init__(reason)
        self.outcome = outcome
        self.reason = reason
        self.evidence = evidence or Evidence(reason)
        self.value = value
        self.place = place
        self.picture = picture
        self.kinds = kinds  # the classes of the student's exception, if there was one


# Set while a case is run only to see what it asks for, on replies that are wrong on purpose.
FORGIVING: ContextVar[bool] = ContextVar("forgiving", default=False)


def reject(failure: Failure) -> None:
    """Fail because of a wrong value, which the rest of the check could have gone on with."""
    if not FORGIVING.get():
        raise failure


class CheckError(Exception):
    """A fault in a check or in the reference, and so never the student's."""
