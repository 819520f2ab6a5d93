"""Run the public checks as a student does: each with its hint, or with what to fix first."""

from collections.abc import Callable, Sequence

from ..checks.attempt import Attempt
from ..checks.blame import is_used, to_fix_first, waits_for
from ..checks.exercise import Exercise, asked_by
from ..results import Hint, QuestionResult
from ..sandbox.link import Link
from ..sandbox.supervisor import Sandbox
from .explain import is_worth_a_search, quick_hint, searched_hint


def check_publicly(
    exercises: Sequence[Exercise],
    link: Link,
    spare_sandbox: Callable[[], Sandbox],
    only: str | None = None,
) -> list[QuestionResult]:
    """Edits are tried in a `spare_sandbox`, since one may take its interpreter down."""
    attempts = [Attempt(exercise, max_runaways=1) for exercise in exercises]  # a student waits
    link.prepare(asked_by(exercises), hidden=False)

    def hint_for(failed: Attempt) -> Hint | None:
        if (hint := quick_hint(failed)) or not is_worth_a_search(failed):
            return hint
        with spare_sandbox() as sandbox:
            return searched_hint(failed, sandbox, exercises)

    results = []
    for position, attempt in enumerate(attempts):
        if only not in (None, attempt.question.id):
            continue
        earlier, hint = attempts[:position], None
        fix_first = waits_for(attempt, earlier, link)
        if not fix_first and not attempt.run(link, attempt.exercise.public).passed:
            used = link.uses(attempt.exercise.roots)
            suspects = [other for other in earlier if is_used(other, used)]
            for count, suspect in enumerate(suspects):
                if not any(other.runaways for other in suspects[:count]):
                    suspect.run(link, suspect.exercise.public)
            fix_first = to_fix_first(suspects, used)
            # An earlier bug can imitate a mistake here, so it gets no hint until that is mended.
            hint = None if fix_first else hint_for(attempt)
        results.append(attempt.result(hint, fix_first))
    return results
