"""Name a mistake by comparing a student's failures with those of known mistakes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..results import Hint, Outcome
from .case import Case, Verdict
from .compare import NOTHING_RETURNED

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


@dataclass(frozen=True)
class Known:
    """A known mistake, as the verdicts that it gets."""

    hint: Hint
    any_error: bool
    run: Callable[[Case], Verdict]
    verdicts: dict[Case, Verdict] = field(default_factory=dict)

    def verdict(self, case: Case) -> Verdict:
        """A mistake runs only on the cases that some diagnosis asks about, and once on each."""
        return self.verdicts.get(case) or self.verdicts.setdefault(case, self.run(case))


def diagnose(seen: Mapping[Case, Verdict], known: Sequence[Known]) -> Hint | None:
    """The one hint that the evidence supports. A wrong hint is worse than none."""
    failed = {case: verdict for case, verdict in seen.items() if not verdict.passed}
    first = next(iter(failed.values()), None)
    if first is None or first.evidence is None or first.outcome is Outcome.NOT_STARTED:
        return None
    key = first.evidence.key
    general = next((hint for sign, hint in _GENERAL.items() if re.search(sign, key)), None)
    known = [mistake for mistake in known if not (general and mistake.any_error)]
    telling = [case for case, verdict in failed.items() if _is_telling(verdict)]

    def agrees(mistake: Known, exactly: bool) -> bool:
        """It passes where the student passes and, if `exactly`, fails as the student fails."""
        # What has run already comes first, since one disagreement spares all the rest.
        order = sorted(seen, key=lambda case: (case not in mistake.verdicts, case not in failed))
        for case in order:
            if case not in failed and not mistake.verdict(case).passed:
                return False
            if case in failed and exactly and not _same(failed[case], mistake, case):
                return False
        return True

    def reproduces(mistake: Known) -> bool:
        return any(_same(failed[case], mistake, case) for case in telling)

    matches = [mistake for mistake in known if agrees(mistake, exactly=True)]
    # With a second bug elsewhere, one exactly reproduced wrong array is still proof.
    matches = matches or [
        m for m in known if telling and agrees(m, exactly=False) and reproduces(m)
    ]
    hints = {mistake.hint for mistake in matches}
    return hints.pop() if len(hints) == 1 else general


def _is_telling(verdict: Verdict) -> bool:
    values = verdict.evidence.values if verdict.evidence else None
    return values is not None and len(set(values[np.isfinite(values)][:200].tolist())) >= TELLING


def _same(verdict: Verdict, mistake: Known, case: Case) -> bool:
    model = mistake.verdict(case)
    if verdict.outcome is not model.outcome or not verdict.evidence or not model.evidence:
        return False
    if verdict.outcome is Outcome.RAISED and mistake.any_error:
        return True
    mine, theirs = verdict.evidence.values, model.evidence.values
    if verdict.evidence.key != model.evidence.key or mine is None or theirs is None:
        return verdict.evidence.key == model.evidence.key and mine is theirs
    return mine.shape == theirs.shape and np.allclose(
        mine, theirs, rtol=0, atol=model.evidence.tolerance, equal_nan=True
    )
