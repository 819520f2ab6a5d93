"""Grade many submissions at once, on this machine's cores or on a cluster."""

from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..course.any_assignment import AnyAssignment
from ..intake.submission import Submission
from ..results import Result
from ..work import Work

if TYPE_CHECKING:
    from .pool import GradeAll, Graded


def grade_batch(
    assignment: AnyAssignment,
    submissions: Sequence[Submission],
    *,
    jobs: int,
    trust: bool,
    secrets: Sequence[Path],
    scheduler: str | None = None,
    before_hints: Callable[[int], None] | None = None,
) -> Generator[tuple[Submission, Work | None, Result]]:
    """Yield each submission once, as it finishes. `secrets` must be out of a sandbox's reach.

    With `before_hints`, no grade waits for the search for hints. It is called once all are graded,
    with the number that need that search, and each of those is then yielded a second time.

    Workers are forked on the first `next()`, so the caller must have no other thread then.
    """
    if scheduler:
        from .cluster import cluster_pool

        opening = cluster_pool(assignment, scheduler, trust)
    else:
        from .pool import local_pool

        opening = local_pool(assignment, min(jobs, len(submissions)), trust, secrets)
    with opening as grade_all:
        unexplained = []
        for submission, work, result in _graded(grade_all, submissions, before_hints is None):
            if result.unexplained:
                unexplained.append(submission)
            yield submission, work, result
        if before_hints and unexplained:
            before_hints(len(unexplained))
            yield from grade_all(unexplained, True)


def _graded(
    grade_all: "GradeAll", submissions: Sequence[Submission], search: bool
) -> Iterator["Graded"]:
    unfinished = []
    for submission, work, result in grade_all(submissions, search):
        if any(question.earned is None for question in result.questions):
            unfinished.append(submission)
        else:
            yield submission, work, result
    for submission in unfinished:  # alone, in case the others' load was the cause
        yield from grade_all([submission], search)
