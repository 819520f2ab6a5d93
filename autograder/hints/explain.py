"""From a failed question to a hint, by the surest means that gives one."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from ..checks.attempt import Attempt
from ..checks.case import Verdict
from ..checks.exercise import Exercise
from ..results import SHOWS_OUTPUT, Hint, Outcome
from ..sandbox.budget import Exhausted
from ..sandbox.link import Stopped
from ..sandbox.supervisor import RetryStopped, Sandbox
from .conditions import condition
from .crashes import certain_cause, crash_hint
from .lines import Find, LineSearch
from .trials import Trial, attempt, untimed
from .wording import quoted
from .wrong_arrays import array_hint

_MENDABLE = {*SHOWS_OUTPUT, Outcome.MISSING}


def public_failures(failed: Attempt) -> list[Verdict]:
    verdicts = (failed.verdicts.get(case) for case in untimed(failed.exercise.public))
    return [verdict for verdict in verdicts if verdict and not verdict.passed]


def quick_hint(failed: Attempt) -> Hint | None:
    """One that is sure, and needs no further run."""
    if hint := failed.hint():
        return hint
    failures = public_failures(failed)
    if not failures:
        return None
    first = failures[0]
    if first.outcome is Outcome.TIME_LIMIT and first.detail and first.detail.place:
        where = quoted(first.detail.place)
        text = f"It was stopped at {where}. If that is in a loop, see whether the loop can end."
        return Hint("endless", "A loop that may never end", text)
    return certain_cause(first)


def is_worth_a_search(failed: Attempt) -> bool:
    failures = public_failures(failed)
    if not failures or any(verdict.ran_away for verdict in failures):
        return False
    is_undefined = failures[0].outcome is Outcome.MISSING and not failures[0].member
    return failures[0].outcome in _MENDABLE and not is_undefined


def searched_hint(
    failed: Attempt, sandbox: Sandbox, exercises: Sequence[Exercise], *, quoting: bool = True
) -> Hint | None:
    """Without `quoting`, nothing that the student's process says goes into the hint."""
    found, when = None, ""
    with suppress(Stopped, RetryStopped, Exhausted):
        if _calls_code(failed.exercise) and (trials := _trials(failed, sandbox)):
            when = condition(trials, sandbox.boot.blanks)
            found = _search(failed.exercise, trials, sandbox, exercises)
    failures = public_failures(failed)
    hint = found.hint if found else None
    if not found or not found.is_whole:
        hint = failed.likely_hint() or hint
    if hint is None and quoting:
        arrays = [v.failure.arrays for v in failures if v.failure and v.failure.arrays]
        starts_so = failures[0].failure and failures[0].failure.arrays
        hint = crash_hint(failures[0]) or (array_hint(arrays) if starts_so else None)
    if hint is None:
        return Hint("condition", "Right only in some cases", when) if when else None
    is_ours = "/" not in hint.id
    return replace(hint, text=f"{hint.text} {when}") if when and is_ours else hint


def _calls_code(exercise: Exercise) -> bool:
    """Edits are made to functions, and cannot change a value that the cells have computed."""
    return any(exercise.asked & exercise.recording(c).reference.callables for c in exercise.public)


def _trials(failed: Attempt, sandbox: Sandbox) -> list[Trial]:
    """None if the sandbox does not fail as the code did, for it then holds other code."""
    exercise = failed.exercise
    sandbox.prepare(exercise.asked, hidden=False)
    cases = [case for case in untimed(exercise.public) if case in failed.verdicts]
    trials = [attempt(exercise, case, sandbox) for case in cases]
    agrees = all(t.verdict.outcome is failed.verdicts[t.case].outcome for t in trials)
    return trials if agrees else []


def _search(
    exercise: Exercise, trials: list[Trial], sandbox: Sandbox, exercises: Sequence[Exercise]
) -> Find | None:
    own = set(exercise.question.names)
    earlier = exercises[: exercises.index(exercise)]
    sharing = [
        (other, trial)
        for other in earlier
        if own.intersection(other.question.names) and other.asked <= exercise.asked
        for case in untimed(other.public)
        if (trial := attempt(other, case, sandbox)).verdict.passed
    ]
    return LineSearch(exercise, trials, sandbox, sharing).run(sandbox.boot.names - own)
