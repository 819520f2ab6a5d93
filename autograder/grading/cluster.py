"""Grade on Dask workers that share no files with us. Each is sent the course, solutions and all."""

import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..course.any_assignment import AnyAssignment, load_any
from ..course.assignment import write_files
from ..course.packages import pinned
from ..course.submitted import read
from ..errors import UserError
from ..intake.submission import Submission
from ..results import Result, Status
from ..work import Work
from .job import Job
from .pool import GradeAll, Graded, Task
from .session import AnyGrader, open_grader

try:
    import distributed
except ModuleNotFoundError as error:
    raise UserError('--scheduler needs Dask. Install the `cluster` extra: ".[cluster]"') from error

CONNECT_SECONDS = 20
QUIET_SECONDS = 1
_NO_WORKERS = "\nThe scheduler has no workers. Waiting for one: start it with `dask worker {}`."
AHEAD = 4  # submissions in flight for each worker thread


class Course(distributed.WorkerPlugin):
    """Dask hands this to every worker, also to one that joins late or is restarted."""

    def __init__(self, assignment: AnyAssignment, trust: bool) -> None:
        self.name = f"autograder-{uuid.uuid4()}"
        self._files = assignment.files()
        self._assignment = assignment.name
        self._fingerprint = assignment.fingerprint
        self._releases = pinned(assignment.packages)
        self._trust = trust

    def setup(self, worker: Any) -> None:
        self._folder = Path(worker.local_directory)
        self._lock = threading.Lock()
        self._open = ExitStack()
        self._grader: AnyGrader | None = None

    def teardown(self, worker: Any) -> None:
        self._open.close()

    def grader(self) -> AnyGrader:
        with self._lock:
            if self._grader is None:
                root = Path(self._open.enter_context(tempfile.TemporaryDirectory(dir=self._folder)))
                write_files(root, self._files)
                assignment = load_any(root, self._assignment)
                if assignment.fingerprint != self._fingerprint:
                    raise UserError(
                        "A worker has another release of the autograder, NumPy or Python, so its "
                        "grades could differ. Install the same releases everywhere."
                    )
                if pinned(assignment.packages) != self._releases:
                    raise UserError(
                        "A worker has other releases of the assignment's packages, so its grades "
                        f"could differ. Install these everywhere: {' '.join(self._releases)}"
                    )
                opening = open_grader(assignment, trust=self._trust, secrets=[self._folder])
                self._grader = self._open.enter_context(opening)
            return self._grader


def _grade(course: str, work: Work, job: Job) -> Result:
    plugin: Any = distributed.get_worker().plugins[course]
    return job.run(plugin.grader(), work)


def _await_result(client: Any, finishing: Any) -> None:
    """Dask waits in silence for ever when it has no workers."""
    next_look = time.monotonic() + QUIET_SECONDS
    while not finishing.has_ready():
        if time.monotonic() > next_look:
            next_look = time.monotonic() + QUIET_SECONDS
            with suppress(OSError):  # a lost scheduler cancels the futures, which is reported
                if client.status == "running" and not client.nthreads():
                    print(_NO_WORKERS.format(client.scheduler.address), file=sys.stderr)
                    return
        time.sleep(0.005)


@contextmanager
def cluster_pool(assignment: AnyAssignment, address: str, trust: bool) -> Iterator[GradeAll]:
    dask: Any = distributed  # its client has no type annotations
    course = Course(assignment, trust)
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error

    def grade_all(tasks: Sequence[Task]) -> Iterator[Graded]:
        finishing = dask.as_completed(loop=client.loop)
        running: dict[Any, tuple[Submission, Work]] = {}

        def collect() -> Graded:
            _await_result(client, finishing)
            future = next(finishing)
            try:
                result = future.result()
            except dask.KilledWorker as error:
                result = Result(Status.GRADER_ERROR, f"Each worker that took it died: {error}")
            except dask.client.FutureCancelledError as error:
                raise UserError(f"The scheduler was lost; run again to go on. {error}") from error
            return *running.pop(future), result

        room = AHEAD
        for number, (submission, job) in enumerate(tasks):
            work = read(submission, assignment)
            if isinstance(work, Result):
                yield submission, None, work
                continue
            if number % room == 0:  # the cluster may have grown
                room = AHEAD * max(1, sum(client.nthreads().values()))
            future = client.submit(_grade, course.name, work, job, pure=False)
            running[future] = submission, work
            finishing.add(future)
            while len(running) >= room:
                yield collect()
        while running:
            yield collect()

    with client:
        client.register_plugin(course)
        try:
            yield grade_all
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(course.name)
