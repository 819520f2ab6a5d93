"""Check a number in public, without the handout holding that number."""

import numpy as np

from ..results import Outcome
from ..sandbox import wire
from ..sandbox.operations import fingerprint
from .compare import expect_array
from .failure import Evidence, Failure
from .standins import StandIn, Unseen


def expect_secret(student: StandIn, reference: StandIn, name: str, digits: int = 4) -> None:
    """The variable `name` must be right to `digits` significant digits."""
    conversation = reference._conversation
    variable = wire.Handle(wire.NAMESPACE, conversation.kept.get(name, name))
    right = reference._do("fingerprints", name, variable, digits)
    got = getattr(student, name)
    if type(got) is Unseen:
        return
    number = float(np.asarray(expect_array(got, (), f"`{name}`")))
    if (own := fingerprint(name, number, digits)) not in right:
        reason = f"`{name}` is {number:.{digits}g}, which is not right to {digits} digits"
        # A known mistake's value could give the right one away, so that is kept secret too.
        raise Failure(Outcome.WRONG_VALUE, reason, Evidence(Outcome.WRONG_VALUE, own), value=got)
