"""Grade on Dask workers that share no files with us. Each is sent the course, solutions and all."""

import math
import sys
import tempfile
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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

dask: Any = distributed  # its client has no type annotations

CONNECT_SECONDS = 20
QUIET_SECONDS = 1
_NO_WORKERS = "\nThe scheduler has no workers. Waiting for one: start it with `dask worker {}`."
AHEAD = 3  # parcels in flight for each worker thread
LARGEST_PARCEL = 8  # submissions: a second or two of work


class _Read(NamedTuple):
    submission: Submission
    work: Work
    job: Job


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


def _grade(course: str, parcel: Sequence[tuple[Work, Job]]) -> list[Result]:
    plugin: Any = distributed.get_worker().plugins[course]
    return [job.run(plugin.grader(), work) for work, job in parcel]


class _Run:
    """Tasks go out in parcels, since Dask's cost for each would soon hold the workers up."""

    def __init__(self, client: Any, course: Course) -> None:
        self._client, self._course = client, course
        self._finishing = dask.as_completed(loop=client.loop)
        self._running: dict[Any, list[_Read]] = {}

    def grade_all(self, assignment: AnyAssignment, tasks: Sequence[Task]) -> Iterator[Graded]:
        left = deque(tasks)
        while left:
            room = AHEAD * max(1, sum(self._client.nthreads().values()))  # the cluster may grow
            parcel = []
            # Smaller towards the end, so that the workers finish together.
            for _ in range(min(LARGEST_PARCEL, math.ceil(len(left) / room))):
                submission, job = left.popleft()
                work = read(submission, assignment)
                if isinstance(work, Result):
                    yield submission, None, work
                else:
                    parcel.append(_Read(submission, work, job))
            if parcel:
                self._send(parcel)
            while len(self._running) >= room:
                yield from self._collect()
        while self._running:
            yield from self._collect()

    def _send(self, parcel: list[_Read]) -> None:
        contents = [(each.work, each.job) for each in parcel]
        future = self._client.submit(partial(_grade, self._course.name, contents), pure=False)
        self._running[future] = parcel
        self._finishing.add(future)

    def _collect(self) -> list[Graded]:
        self._await_result()
        future = next(self._finishing)
        parcel = self._running.pop(future)
        try:
            results = future.result()
        except dask.KilledWorker as error:
            if len(parcel) > 1:  # one of them may be the cause, and must not cost the others
                for each in parcel:
                    self._send([each])
                return []
            results = [Result(Status.GRADER_ERROR, f"Each worker that took it died: {error}")]
        except dask.client.FutureCancelledError as error:
            raise UserError(f"The scheduler was lost; run again to go on. {error}") from error
        pairs = zip(parcel, results, strict=True)
        return [(each.submission, each.work, result) for each, result in pairs]

    def _await_result(self) -> None:
        """Dask waits in silence for ever when it has no workers."""
        client, next_look = self._client, time.monotonic() + QUIET_SECONDS
        while not self._finishing.has_ready():
            if time.monotonic() > next_look:
                next_look = time.monotonic() + QUIET_SECONDS
                with suppress(OSError):  # a lost scheduler cancels the futures, which is reported
                    if client.status == "running" and not client.nthreads():
                        print(_NO_WORKERS.format(client.scheduler.address), file=sys.stderr)
                        return
            time.sleep(0.02)


@contextmanager
def cluster_pool(assignment: AnyAssignment, address: str, trust: bool) -> Iterator[GradeAll]:
    course = Course(assignment, trust)
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error

    with client:
        client.register_plugin(course)
        try:
            yield partial(_Run(client, course).grade_all, assignment)
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(course.name)
