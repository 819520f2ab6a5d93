"""Sum up how an answer fails another tool's tests, so that staff can see who else fails so."""

import hashlib
from collections.abc import Sequence

from ...results import SHOWS_OUTPUT, Outcome, Symptom
from ...suite import Ruling

_GOT = ", but got "  # in the reason for a failed doctest
_VERDICTS = ("False", "True", "nothing")


def symptom_of(rulings: Sequence[Ruling]) -> Symptom | None:
    """None if no failure shows what the answer was: to fail one `assert` is to share little."""
    failed = [(n, ruling) for n, ruling in enumerate(rulings) if not ruling.passed]
    if any(ruling.outcome not in SHOWS_OUTPUT for _, ruling in failed):
        return None
    if not any(_shows_output(ruling) for _, ruling in failed):
        return None
    said = [(n, each.outcome, each.line, each.reason, each.values) for n, each in failed]
    return Symptom(hashlib.sha256(ascii(said).encode()).hexdigest()[:16])


def _shows_output(ruling: Ruling) -> bool:
    if ruling.outcome is Outcome.RAISED or any(map(_is_value, ruling.values)):
        return True
    return _GOT in ruling.reason and ruling.reason.rpartition(_GOT)[2] not in _VERDICTS


def _is_value(said: str) -> bool:
    """Two large arrays, tables or objects that differ are described alike, as `<array of …>`."""
    return not said.partition("` is ")[2].startswith("<")
