"""Grade on this machine's cores. Workers are forked, so they share what was prepared once."""

import gc
import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ..course.assignment import Assignment
from ..errors import Unreadable, UserError
from ..intake.discover import discover_one
from ..intake.load import load
from ..intake.submission import Submission
from ..results import Result, Status
from ..work import Work
from .session import open_grader

if TYPE_CHECKING:
    from .grader import WorkGrader

Graded = tuple[Submission, Work | None, Result]
GradeAll = Callable[[Sequence[Submission]], Iterator[Graded]]
_inherited: "WorkGrader"


def read(submission: Submission, assignment: Assignment) -> Work | Result:
    """The work, or the result of a submission that has none."""
    try:
        return load(submission, assignment.expected, assignment.limits)
    except Unreadable as cause:
        return Result(Status.UNREADABLE, str(cause))
    except Exception:
        return Result(Status.GRADER_ERROR, traceback.format_exc())


def read_one(path: Path, assignment: Assignment) -> Work:
    """For commands that take one student's work, and stop if there is none."""
    work = read(discover_one(path, assignment.limits), assignment)
    if isinstance(work, Result):
        raise UserError(f"{path}: {work.cause}")
    return work


def _grade(submission: Submission, grader: "WorkGrader | None" = None) -> Graded:
    grader = grader or _inherited
    work = read(submission, grader.assignment)
    if isinstance(work, Result):
        return submission, None, work
    return submission, work, grader.grade(work)


@contextmanager
def local_pool(
    assignment: Assignment, jobs: int, trust: bool, secrets: Sequence[Path]
) -> Iterator[GradeAll]:
    opening = open_grader(assignment, trust=trust, secrets=secrets, jobs=jobs)
    # The sandboxes are ended first, so that no worker is waited for while its student's code runs.
    with ExitStack() as last, opening as grader:
        if jobs <= 1:
            yield lambda submissions: (_grade(each, grader) for each in submissions)
            return
        executor: futures.Executor
        if trust:  # there may be no `fork`, and starting each interpreter is most of the work
            executor, passed = futures.ThreadPoolExecutor(jobs), grader
        else:
            gc.freeze()  # so that no worker scans, and so copies, what it inherits
            context, passed = multiprocessing.get_context("fork"), None
            executor = futures.ProcessPoolExecutor(jobs, context, _start_worker, (grader,))
        last.callback(executor.shutdown, cancel_futures=True)

        def grade_all(submissions: Sequence[Submission]) -> Iterator[Graded]:
            waiting = iter(submissions)
            running: set[futures.Future[Graded]] = set()
            try:
                while True:
                    room = 3 * jobs - len(running)  # keeps workers busy, and memory flat
                    running |= {executor.submit(_grade, s, passed) for s in islice(waiting, room)}
                    if not running:
                        return
                    done, running = futures.wait(running, return_when=futures.FIRST_COMPLETED)
                    yield from (future.result() for future in done)
            except futures.BrokenExecutor as error:
                raise UserError(
                    "A grading process was killed, perhaps for lack of memory. What was graded "
                    "is kept: run the same command again, with fewer --jobs if it recurs."
                ) from error

        yield grade_all


def _start_worker(grader: "WorkGrader") -> None:
    from ..sandbox.inside.syscalls import die_with_parent

    global _inherited
    _inherited = grader
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent winds things up
    die_with_parent()
    # Woken by each of a sandbox's messages, a worker would otherwise push it off its core.
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
