"""Grade many submissions at once, on this machine's cores or on a cluster."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from pathlib import Path

from ..course.any_assignment import AnyAssignment
from ..intake.submission import Submission
from .job import Earlier, Job, search_after
from .pool import GradeAll, Graded, Task, local_pool


def grade_batch(
    assignment: AnyAssignment,
    submissions: Sequence[Submission],
    *,
    jobs: int,
    trust: bool,
    secrets: Sequence[Path],
    scheduler: str | None = None,
    before_hints: Callable[[int], None] | None = None,
    earlier: Mapping[int, Earlier] | None = None,
) -> Generator[Graded]:
    """Yield each submission once, as it finishes. `secrets` must be out of a sandbox's reach.

    With `before_hints`, no grade waits for the search for hints. It is called once all are graded,
    with the number that need that search, and each of those is then yielded a second time, with
    at least the questions that were searched.

    `earlier` holds, by attempt, results of which some questions may still stand.

    Workers are forked on the first `next()`, so the caller must have no other thread then.
    """
    if scheduler:
        from .cluster import cluster_pool

        opening = cluster_pool(assignment, scheduler, trust)
    else:
        opening = local_pool(assignment, min(jobs, len(submissions)), trust, secrets)
    with opening as grade_all:
        unexplained = []
        search, earlier = before_hints is None, earlier or {}
        tasks = [(each, Job(search, earlier=earlier.get(each.attempt))) for each in submissions]
        for submission, work, result in _graded(grade_all, tasks, search):
            if result.unexplained:
                unexplained.append((submission, search_after(result)))
            yield submission, work, result
        if before_hints and unexplained:
            before_hints(len(unexplained))
            yield from grade_all(unexplained)


def _graded(grade_all: GradeAll, tasks: Sequence[Task], search: bool) -> Iterator[Graded]:
    unfinished = []
    for submission, work, result in grade_all(tasks):
        if any(question.earned is None for question in result.questions):
            unfinished.append(submission)
        else:
            yield submission, work, result
    for submission in unfinished:  # alone, in case the others' load was the cause
        yield from grade_all([(submission, Job(search))])
