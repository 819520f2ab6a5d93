"""Name a mistake by comparing a student's failures with those of known mistakes."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..results import Hint, Outcome
from .case import NOT_CALLABLE, Case, Verdict
from .conversation import LEFT_IN
from .failure import Evidence
from .words import NOTHING_RETURNED

TELLING = 4  # distinct values in a wrong array, past which agreement is no accident
_FEWEST_ERRORS = 2

_GENERAL = {
    rf"^[^:]* {NOTHING_RETURNED}, expected": Hint(
        "no-return",
        "Nothing returned",
        "A function gives None unless it reaches a `return` with a value, and a variable that "
        "starts as None stays so until you assign to it. Printing a result does not return it.",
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
    r"ModuleNotFoundError: No module named": Hint(
        "missing-package",
        "A package that the grader lacks",
        "This answer needs a package that the grader does not have, so it earns nothing there. "
        "The notebook says which packages you may use.",
    ),
    r"is not defined, because cell \d+ spells it": Hint(
        "respelt",
        "A name spelt in another way",
        "Answers are found by name, and capitals and underscores count. Keep the given spelling.",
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
    """The one hint that all of the evidence supports. A wrong hint is worse than none."""
    first = next((verdict for verdict in seen.values() if verdict.evidence), None)
    if first is None:
        return None
    if plain := next(filter(None, map(_plain_slip, _public(seen).values())), None):
        return plain
    if first.outcome is Outcome.NOT_STARTED:
        return None
    shown = next((verdict for verdict in _public(seen).values() if verdict.evidence), None)
    return known_mistake(seen, known) or _general(shown or first, may_quote=shown is not None)


def known_mistake(seen: Mapping[Case, Verdict], known: Sequence[KnownMistake]) -> Hint | None:
    """Public cases are asked first, so that the self-check and the grader say the same."""
    for verdicts in (_public(seen), seen):
        evidence = _Comparison(verdicts)
        if evidence.failed and (hint := _only(m for m in known if evidence.is_all_of(m))):
            return hint
    return None


def _public(seen: Mapping[Case, Verdict]) -> Mapping[Case, Verdict]:
    return {case: verdict for case, verdict in seen.items() if not case.check.hidden}


def likely(seen: Mapping[Case, Verdict], known: Sequence[KnownMistake]) -> Hint | None:
    """A known mistake that explains part of what failed: there may be a second one beside it."""
    evidence = _Comparison(_public(seen))
    if not evidence.failed:
        evidence = _Comparison(seen)
    return _only(mistake for mistake in known if evidence.is_part_of(mistake))


def _only(mistakes: Iterable[KnownMistake]) -> Hint | None:
    hints = {mistake.hint for mistake in mistakes}
    return hints.pop() if len(hints) == 1 else None


def _general(first: Verdict, may_quote: bool) -> Hint | None:
    key = first.detail.reason if first.detail else ""
    hint = next((hint for sign, hint in _GENERAL.items() if re.search(sign, key)), None)
    if hint and may_quote and first.detail and first.detail.place and ", because " not in key:
        return replace(hint, text=f"{hint.text} See line {first.detail.place.line}.")
    return hint


def _plain_slip(verdict: Verdict) -> Hint | None:
    """These can imitate a known mistake, so they are looked for first."""
    detail = verdict.detail
    if detail is None:
        return None
    for asked, own in verdict.misnamed.items():
        text = (
            f"The check sets `{asked}`, but your object has no attribute of that name; it has "
            f"`{own}`. Use the names that the question gives."
        )
        return Hint("misnamed", "An attribute under another name", text)
    line = f"Line {detail.place.line}" if detail.place else "A line"
    if detail.reason == LEFT_IN:
        text = f"{line} still has `raise NotImplementedError`. Delete it once your code is done."
        return Hint("left-in", "The placeholder left in", text)
    if detail.reason.endswith(NOT_CALLABLE):
        name = detail.reason.partition(" ")[0]
        text = f"{line} gives the name {name} another value. Keep a result under a name of its own."
        return Hint("rebound", "An answer's name used again", text)
    return None


class _Comparison:
    def __init__(self, seen: Mapping[Case, Verdict]) -> None:
        self.failed = {case.id: v.evidence for case, v in seen.items() if v.evidence}
        self._passed = [case.id for case in seen if case.id not in self.failed]

    def is_all_of(self, mistake: KnownMistake) -> bool:
        return self._agrees(mistake, self.failed)

    def is_part_of(self, mistake: KnownMistake) -> bool:
        """One exactly reproduced wrong array is proof. An error says less, so it must recur."""
        if any(is_telling(e) and self._agrees(mistake, [c]) for c, e in self.failed.items()):
            return True
        recurs = len(self.failed) >= _FEWEST_ERRORS
        return mistake.any_error and recurs and self._agrees(mistake, self.failed, loosely=True)

    def _agrees(self, mistake: KnownMistake, failed: Iterable[str], loosely: bool = False) -> bool:
        """It passes where the student passes, and on `failed` it fails as the student fails."""
        # A mistake is run on a case only on demand, and one disagreement spares all the rest.
        cases = sorted([*failed, *self._passed], key=lambda case: case not in mistake.evidence)
        return all(_same(self.failed.get(c), mistake.evidence[c], loosely) for c in cases)


def is_telling(evidence: Evidence) -> bool:
    values = evidence.values
    return len(set(values[np.isfinite(values)][:200].tolist())) >= TELLING


def _same(mine: Evidence | None, model: Evidence | None, loosely: bool) -> bool:
    if mine is None or model is None:
        return mine is model
    if mine.outcome is not model.outcome:
        return False
    if mine.outcome is Outcome.RAISED and loosely:
        return mine.key.partition(":")[0] == model.key.partition(":")[0]
    if (mine.key, mine.shape) != (model.key, model.shape):
        return False
    return np.allclose(mine.values, model.values, rtol=0, atol=model.tolerance, equal_nan=True)
