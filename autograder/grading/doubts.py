"""Reasons for staff to look at a submission that has been graded."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..checks.attempt import Attempt
from ..results import QuestionResult
from ..sandbox.supervisor import Sandbox

_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '([\w.]{1,60})'")
SLEPT = "Its code was stopped for sleeping or waiting too long."
_HURRIED = (
    "Two of its statements ran out of time, so others that might have changed an answer were "
    "left out."
)
_TOLERANCE = (
    "{question} would have passed a check under the tolerance of release 0.1.0. In "
    'otter_config.json, give the assignment `{name}` "tolerance": "largest" to keep that rule, or '
    '"tolerance": "each" for the new one.'
)


def doubts(
    attempts: Sequence[Attempt], questions: Sequence[QuestionResult], sandbox: Sandbox, name: str
) -> Iterator[str]:
    """`name` is the assignment's."""
    failed = {question.id for question in questions if not question.passed}
    if sandbox.budget.slept:
        yield SLEPT
    if sandbox.boot.hurried and failed:
        yield _HURRIED
    for attempt in attempts:
        # Beside a failure that its check did foresee, the answer is wrong anyway.
        odd = [(case, v.unforeseen) for case, v in attempt.verdicts.items() if not v.passed]
        if odd and all(error for _, error in odd) and attempt.question.id in failed:
            yield f"{odd[0][0].id} failed on a result it did not foresee: {odd[0][1]}"
    yield from wanted_packages(v.detail.reason for a in attempts for v in a.faults if v.detail)
    for attempt in attempts:
        if any(v.failure and v.failure.rests_on_tolerance for v in attempt.faults):
            yield _TOLERANCE.format(question=attempt.question.id, name=name)
    for answer in sandbox.boot.answers:
        if answer.is_reused and not answer.cell and answer.question in failed:
            yield (
                f"{answer.question} has lost both its heading and its check cell, so it was judged "
                "by what later cells made of its answer."
            )


def wanted_packages(reasons: Iterable[str]) -> Iterator[str]:
    for package in sorted({found[1] for r in reasons if (found := _NO_MODULE.search(r))}):
        yield f"An answer failed for want of `{package}`, which is not installed."


def is_about_tolerance(doubt: str) -> bool:
    return '"tolerance"' in doubt
