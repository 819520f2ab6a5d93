"""Name a mistake by comparing a student's failures with those of known mistakes."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec import Struct

from ..results import Hint, Outcome
from .case import Case, Verdict
from .compare import NOTHING_RETURNED
from .failure import Evidence

TELLING = 4  # distinct values in a wrong array, past which agreement is no accident

_GENERAL = {
    rf"^The result {NOTHING_RETURNED}": Hint(
        "no-return",
        "Nothing returned",
        "A function gives None unless it reaches a `return` with a value. "
        "Printing or storing the result does not return it.",
    ),
    r"^AttributeError: (module 'numpy' has no attribute '(int|float|object|str|complex|product|"
    r"cumproduct|alltrue|sometrue|in1d|trapz)'|`np\.\w+` was removed)": Hint(
        "removed-from-numpy",
        "A name that NumPy has removed",
        "Older tutorials use names that NumPy 2 no longer has, such as `np.int` and `np.product`. "
        "Python's own `int` and `float`, and `np.prod`, take their place.",
    ),
    r"^NameError: .*`[\w.]+` is not allowed|^ImportError: `[\w.]+` is not allowed": Hint(
        "forbidden-import",
        "A forbidden library",
        "This answer needs a library that the assignment forbids. Write that step yourself.",
    ),
    r"^NameError: name '\w+' is not defined$": Hint(
        "undefined-name",
        "An undefined variable",
        "Your code uses a name that no cell defines. It may be misspelt, or left in memory by a "
        "cell that you have since changed or deleted. Restart the kernel and run every cell.",
    ),
}


class KnownMistake(Struct, frozen=True):
    hint: Hint
    any_error: bool
    evidence: dict[str, Evidence | None]  # by case id; None where it passes


def diagnose(seen: Mapping[Case, Verdict], known: Sequence[KnownMistake]) -> Hint | None:
    """The one hint that the evidence supports. A wrong hint is worse than none."""
    failed = {case.id: verdict.evidence for case, verdict in seen.items() if verdict.evidence}
    first = next(iter(failed.values()), None)
    if first is None or first.outcome is Outcome.NOT_STARTED:
        return None
    general = next((hint for sign, hint in _GENERAL.items() if re.search(sign, first.key)), None)
    known = [mistake for mistake in known if not (general and mistake.any_error)]
    passed = [case.id for case in seen if case.id not in failed]
    telling = [case for case, evidence in failed.items() if _is_telling(evidence)]

    def agrees(mistake: KnownMistake, cases: Iterable[str]) -> bool:
        """On `cases`, it passes where the student passes, and fails as the student fails."""
        # A mistake is run on a case only on demand, and one disagreement spares all the rest.
        for case in sorted(cases, key=lambda case: case not in mistake.evidence):
            if not _same(failed.get(case), mistake.evidence[case], mistake.any_error):
                return False
        return True

    matches = [mistake for mistake in known if agrees(mistake, [*failed, *passed])]
    if not matches:  # with a second bug elsewhere, one exactly reproduced wrong array is proof
        matches = [m for m in known if any(agrees(m, [case, *passed]) for case in telling)]
    hints = {mistake.hint for mistake in matches}
    return hints.pop() if len(hints) == 1 else general


def _is_telling(evidence: Evidence) -> bool:
    values = evidence.values
    return len(set(values[np.isfinite(values)][:200].tolist())) >= TELLING


def _same(mine: Evidence | None, model: Evidence | None, any_error: bool) -> bool:
    if mine is None or model is None:
        return mine is model
    if mine.outcome is not model.outcome:
        return False
    if mine.outcome is Outcome.RAISED and any_error:
        return True
    if (mine.key, mine.shape) != (model.key, model.shape):
        return False
    return np.allclose(mine.values, model.values, rtol=0, atol=model.tolerance, equal_nan=True)
