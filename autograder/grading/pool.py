"""Grade on this machine's cores. Workers are forked, so they share what was prepared once."""

import gc
import multiprocessing.connection
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..course.any_assignment import AnyAssignment
from ..course.submitted import read
from ..errors import UserError
from ..intake.submission import Submission
from ..results import Result
from ..work import Work
from .job import Job
from .session import AnyGrader, open_grader

Graded = tuple[Submission, Work | None, Result]
Task = tuple[Submission, Job]
GradeAll = Callable[[Sequence[Task]], Iterator[Graded]]
GradeOne = Callable[[Task], Graded]
_KILLED = (
    "A grading process was killed, perhaps for lack of memory. What was graded is kept: run the "
    "same command again, with fewer --jobs if it recurs."
)


def _grade(grader: AnyGrader, task: Task) -> Graded:
    submission, job = task
    work = read(submission, grader.assignment)
    if isinstance(work, Result):
        return submission, None, work
    return submission, work, job.run(grader, work)


@contextmanager
def local_pool(
    assignment: AnyAssignment, jobs: int, trust: bool, secrets: Sequence[Path]
) -> Iterator[GradeAll]:
    with open_grader(assignment, trust=trust, secrets=secrets, jobs=jobs) as grader:

        def grade_all(tasks: Sequence[Task]) -> Iterator[Graded]:
            grade = partial(_grade, grader)
            if min(jobs, len(tasks)) <= 1:
                return map(grade, tasks)
            # On trust there may be no `fork`, and starting each interpreter is most of the work.
            in_parallel = _in_threads if trust else _in_forks
            return in_parallel(tasks, grade, jobs)

        yield grade_all


def _in_threads(tasks: Sequence[Task], grade: GradeOne, jobs: int) -> Iterator[Graded]:
    executor = futures.ThreadPoolExecutor(jobs)
    try:
        # Nothing else holds the futures, so each result is freed once it has been taken.
        for done in futures.as_completed(executor.submit(grade, task) for task in tasks):
            yield done.result()
    except RuntimeError as error:
        raise UserError(f"This machine is short of memory or threads: {error}.") from error
    finally:
        executor.shutdown(wait=False, cancel_futures=True)  # they end when their sandboxes do


def _in_forks(tasks: Sequence[Task], grade: GradeOne, jobs: int) -> Iterator[Graded]:
    """Without a thread, since a pool whose own thread cannot start waits for ever."""
    gc.freeze()  # so that no worker scans, and so copies, what it inherits
    context = multiprocessing.get_context("fork")
    taken = context.Value("q", 0)
    workers: dict[Any, Any] = {}  # by the pipe that each sends its results down
    try:
        for _ in range(jobs):
            results, sending = context.Pipe(duplex=False)
            with sending:
                worker = context.Process(target=_work, args=(tasks, grade, taken, sending))
                worker.start()
            workers[results] = worker
        while workers:
            ready: list[Any] = multiprocessing.connection.wait(list(workers))
            for results in ready:
                try:
                    yield results.recv()
                except (EOFError, OSError):
                    ended = workers.pop(results)
                    ended.join()
                    if ended.exitcode:
                        raise UserError(_KILLED) from None
    finally:
        for worker in workers.values():
            worker.kill()
            worker.join()


def _work(tasks: Sequence[Task], grade: GradeOne, taken: Any, results: Any) -> None:
    from ..sandbox.inside.syscalls import die_with_parent

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent winds things up
    die_with_parent()
    # Woken by each of a sandbox's messages, a worker would otherwise push it off its core.
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    while True:
        with taken.get_lock():
            position = taken.value
            taken.value += 1
        if position >= len(tasks):
            return
        results.send(grade(tasks[position]))
