"""Which earlier answers may have broken a later one, and running questions with that in mind."""

from collections.abc import Iterable, Sequence

from ..results import QuestionResult
from ..sandbox.link import Link
from .attempt import Attempt
from .exercise import Exercise, asked_by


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


def waits_for(attempt: Attempt, earlier: Sequence[Attempt], link: Link) -> list[Attempt]:
    """Other answers that ran away, and would only do so again if this one called them."""
    names = set(attempt.question.names)
    runaways = [a for a in earlier if a.runaways and names.isdisjoint(a.question.names)]
    return culprits(runaways, link.uses(attempt.exercise.roots)) if runaways else []


def check_publicly(
    exercises: Sequence[Exercise], link: Link, only: str | None = None
) -> list[QuestionResult]:
    """The self-check: the public checks of one question, or of all."""
    attempts = [Attempt(exercise) for exercise in exercises]
    link.prepare(asked_by(exercises), hidden=False)
    results = []
    for position, attempt in enumerate(attempts):
        if only not in (None, attempt.question.id):
            continue
        earlier = attempts[:position]
        fix_first = waits_for(attempt, earlier, link)
        if not fix_first and not attempt.run(link, attempt.exercise.public).passed:
            used = link.uses(attempt.exercise.roots)
            suspects = [a.run(link, a.exercise.public) for a in earlier if is_used(a, used)]
            fix_first = culprits(suspects, used)
        # An earlier bug can imitate a mistake here, so it gets no hint until that is mended.
        results.append(attempt.result(None if fix_first else attempt.hint(), fix_first))
    return results
