"""A question's result as plain text, for a terminal and for Otter. Also part of the handout."""

import re
from collections.abc import Sequence
from textwrap import indent

from ..results import CheckResult, Detail, Outcome, Problem, QuestionResult

HIDDEN_REMAIN = "Hidden checks remain, so this is not your grade."
MAX_LISTED = 4  # questions or names in one sentence
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a student's text could steer a terminal


def failures(question: QuestionResult) -> list[tuple[CheckResult, bool]]:
    """Each failed check, and whether it only repeats what an earlier one says."""
    said = set()
    found = []
    for check in question.checks:
        if check.outcome is not Outcome.PASSED:
            told = _gist(check.detail) if check.detail else None
            found.append((check, told is not None and told in said))
            said.add(told)
    return found


def _gist(detail: Detail) -> object:
    """One line that raises one kind of error is one fault, whatever numbers its message holds."""
    return (detail.place, detail.reason.partition(":")[0]) if detail.place else detail.reason


def notes(question: QuestionResult) -> list[tuple[str, str]]:
    """What follows a question's checks, each as a label and a sentence."""
    found = []
    if question.earned is None:
        found.append(("Not scored", "The run ended before this question. Staff will look at it."))
    if question.fix_first:
        verb = "does" if len(question.fix_first) == 1 else "do"
        said = f"This builds on {_listed(question.fix_first)}, which {verb} not pass yet."
        found.append(("Fix first", said))
    if question.retried_with:
        names = _listed(question.retried_with)
        found.append(("Note", f"Graded with a working {names}, so that one mistake counts once."))
    if question.hint:
        found.append(("Hint", _CONTROL.sub("?", question.hint.text)))
    return found


def untouched(question: QuestionResult) -> bool:
    """Whether every public check met code that is not written yet, or waits for other code."""
    outcomes = {check.outcome for check in question.checks if not check.hidden}
    waits = outcomes == {Outcome.NOT_RUN} and bool(question.fix_first)
    return waits or (outcomes == {Outcome.NOT_STARTED} and not question.hint)


def public_summary(question: QuestionResult) -> str:
    checks = [check for check in question.checks if not check.hidden]
    outcomes = [check.outcome for check in checks]
    if untouched(question):
        first = _listed(question.fix_first).replace("`", "") if question.fix_first else ""
        return f"waits for {first}" if first else Outcome.NOT_STARTED.value
    if set(outcomes) == {Outcome.NOT_RUN}:
        return "not checked"
    if not checks:
        return "only hidden checks"
    passed = outcomes.count(Outcome.PASSED)
    return f"{passed} of {how_many(len(checks), 'public check')} passed"


def question_text(question: QuestionResult, heading: str) -> str:
    lines = [f"{question.id}   {heading}"]
    after = [f"  {label}: {text}" for label, text in notes(question)]
    for check, repeats in failures(question):
        lines.append(f"  ✗ {check.title}")
        if check.hidden:
            lines[-1] += f" (hidden: {check.outcome})"
        if repeats:
            lines[-1] += " (as above)"
        elif check.detail:
            lines.append(indent(detail_text(check.detail), " " * 4))
    return "\n".join([*lines, *after])


def detail_text(detail: Detail) -> str:
    place = f"{detail.place}:  {detail.place.source}" if detail.place else ""
    callers = [f"called from {caller}:  {caller.source}" for caller in detail.callers]
    lines = [detail.call, detail.reason, place, circumstances(detail), *callers]
    return _CONTROL.sub("?", "\n".join(filter(None, lines)))


def circumstances(detail: Detail) -> str:
    return f"where {', '.join(detail.values)}" if detail.values else ""


def problems_text(problems: Sequence[Problem]) -> str:
    lines = [f"  {p.place}:  {p.place.source}\n{indent(p.message, ' ' * 4)}" for p in problems]
    if not lines:
        return ""
    return _CONTROL.sub("?", "\n".join(["Errors while running the notebook", *lines]))


def how_many(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def _listed(names: Sequence[str]) -> str:
    words = [f"`{name}`" for name in names]
    if len(words) > MAX_LISTED:
        words[MAX_LISTED - 1 :] = [f"{len(words) - MAX_LISTED + 1} others"]
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
