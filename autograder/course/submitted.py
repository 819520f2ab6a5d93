"""Read a submission as work for one assignment."""

import math
import traceback
from collections.abc import Sequence
from pathlib import Path

from ..errors import Unreadable, UserError
from ..intake.discover import discover_one
from ..intake.load import load
from ..intake.submission import Submission
from ..packing import unpack
from ..results import Result, Status
from ..work import Work
from .assignment import Assignment
from .misfit import is_foreign

_SAMPLE = 15


def read(submission: Submission, assignment: Assignment) -> Work | Result:
    """The work, or the result of a submission that has none."""
    try:
        if submission.stored:
            return unpack(submission.stored, Work)
        return load(submission, assignment.expected, assignment.limits)
    except Unreadable as cause:
        return Result(Status.UNREADABLE, str(cause))
    except Exception:
        return Result(Status.GRADER_ERROR, traceback.format_exc())


def mostly_foreign(submissions: Sequence[Submission], assignment: Assignment) -> list[str]:
    """The students of a sample, if they are most of it, whose work is another assignment's."""
    sample = submissions[:: math.ceil(len(submissions) / _SAMPLE)]
    foreign, fitting = [], 0
    for submission in sample:
        work = read(submission, assignment)
        if isinstance(work, Work) and is_foreign(work, assignment.questions):
            foreign.append(submission.student)
        elif isinstance(work, Work):
            fitting += 1
        if 2 * fitting >= len(sample):
            return []
    return foreign if len(foreign) > max(1, fitting) else []


def read_one(path: Path, assignment: Assignment) -> Work:
    """For commands that take one student's work, and stop if there is none."""
    work = read(discover_one(path, assignment.limits), assignment)
    if isinstance(work, Result):
        raise UserError(f"{path}: {work.cause}")
    return work
