"""Which earlier answers may have broken a later one."""

from collections.abc import Iterable, Sequence

from ..sandbox.link import Link
from .attempt import Attempt


def is_used(attempt: Attempt, used: set[str] | None) -> bool:
    """`used` is None if the student's process would not say what it uses."""
    return used is None or not used.isdisjoint(attempt.question.names)


def culprits(earlier: Iterable[Attempt], used: set[str] | None) -> list[Attempt]:
    """Those in which code that uses `used` runs into what failed, and not just the same class."""
    return [
        attempt
        for attempt in earlier
        if is_used(attempt, used)
        and any(used is None or not v.member or f".{v.member}" in used for v in attempt.faults)
    ]


def to_fix_first(earlier: Iterable[Attempt], used: set[str] | None) -> list[Attempt]:
    """Of the culprits that grade one class, only the first: the others share its faults."""
    found: dict[tuple[str, ...], Attempt] = {}
    for attempt in culprits(earlier, used):
        found.setdefault(attempt.question.names, attempt)
    return list(found.values())


def waits_for(attempt: Attempt, earlier: Sequence[Attempt], link: Link) -> list[Attempt]:
    """Other answers that ran away, and would only do so again if this one called them."""
    names = set(attempt.question.names)
    runaways = [a for a in earlier if a.runaways and names.isdisjoint(a.question.names)]
    return culprits(runaways, link.uses(attempt.exercise.roots)) if runaways else []
