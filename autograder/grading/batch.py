"""Grade many submissions at once, on this machine's cores or on a cluster."""

from collections.abc import Generator, Sequence
from pathlib import Path

from ..course.assignment import Assignment
from ..intake.submission import Submission
from ..results import Result
from ..work import Work


def grade_batch(
    assignment: Assignment,
    submissions: Sequence[Submission],
    *,
    jobs: int,
    trust: bool,
    secrets: Sequence[Path],
    scheduler: str | None = None,
) -> Generator[tuple[Submission, Work | None, Result]]:
    """Yield each submission once, as it finishes. `secrets` must be out of a sandbox's reach.

    Workers are forked on the first `next()`, so the caller must have no other thread then.
    """
    if scheduler:
        from .cluster import cluster_pool

        opening = cluster_pool(assignment, scheduler, trust)
    else:
        from .pool import local_pool

        opening = local_pool(assignment, min(jobs, len(submissions)), trust, secrets)
    with opening as grade_all:
        unfinished = []
        for submission, work, result in grade_all(submissions):
            if any(question.earned is None for question in result.questions):
                unfinished.append(submission)
            else:
                yield submission, work, result
        for submission in unfinished:  # alone, in case the others' load was the cause
            yield from grade_all([submission])
