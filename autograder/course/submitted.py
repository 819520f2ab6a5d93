"""Read a submission as work for one assignment."""

import math
import traceback
from collections.abc import Sequence
from pathlib import Path

from ..errors import Unreadable, UserError
from ..intake.discover import discover_one
from ..intake.submission import Submission
from ..packing import unpack
from ..results import Result, Status
from ..work import Work
from .any_assignment import AnyAssignment

_SAMPLE = 15


def read(submission: Submission, assignment: AnyAssignment) -> Work | Result:
    """The work, or the result of a submission that has none."""
    try:
        if submission.stored:
            return unpack(submission.stored, Work)
        return assignment.read_work(submission)
    except Unreadable as cause:
        return Result(Status.UNREADABLE, str(cause))
    except Exception:
        return Result(Status.GRADER_ERROR, traceback.format_exc())


def refuse_if_foreign(submissions: Sequence[Submission], assignment: AnyAssignment) -> None:
    """Raises if most of a sample is another assignment's work."""
    sample = submissions[:: math.ceil(len(submissions) / _SAMPLE)]
    foreign, fitting = [], 0
    for submission in sample:
        work = read(submission, assignment)
        if not isinstance(work, Work):
            continue
        if assignment.is_foreign(work):
            foreign.append(submission.student)
        else:
            fitting += 1
        if 2 * fitting >= len(sample):
            return
    if len(foreign) > max(1, fitting):
        raise UserError(
            f"These look like another assignment's submissions: most of them ({foreign[0]}, "
            f"{foreign[1]}, ...) do not define the names that {assignment.name!r} grades. Nothing "
            "was changed. Check the download, and --course or --assignment. A file that is given "
            "alone is always graded."
        )


def read_one(path: Path, assignment: AnyAssignment) -> Work:
    """For commands that take one student's work, and stop if there is none."""
    work = read(discover_one(path, assignment.limits), assignment)
    if isinstance(work, Result):
        raise UserError(f"{path}: {work.cause}")
    return work
