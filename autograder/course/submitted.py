"""Read a submission as work for one assignment."""

import traceback
from pathlib import Path

from ..errors import Unreadable, UserError
from ..intake.discover import discover_one
from ..intake.load import load
from ..intake.submission import Submission
from ..results import Result, Status
from ..work import Work
from .assignment import Assignment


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
