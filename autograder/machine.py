"""Refuse to start under limits that would fail the grader, or cost students points."""

import sys

from .errors import UserError
from .limits import MB, Limits

SANDBOX_OPEN_FILES = 64
_GRADER_MEMORY_MB = 400  # of address space, for Python, NumPy and pytest
_GRADER_OPEN_FILES = 32
_FILES_FOR_EACH_JOB = 8


def require_room_to_start() -> None:
    """With less, an import fails obscurely, or the BLAS library ends the process."""
    _require(_GRADER_MEMORY_MB, _GRADER_OPEN_FILES, 0)


def require_room_to_grade(limits: Limits, jobs: int) -> None:
    """A sandbox inherits our limits, so lower ones would pass for the student's fault."""
    files = SANDBOX_OPEN_FILES + _FILES_FOR_EACH_JOB * jobs
    _require(max(_GRADER_MEMORY_MB, limits.memory_mb), files, limits.scratch_mb)


def _require(memory_mb: float, open_files: int, file_mb: float) -> None:
    if sys.platform != "linux":
        return
    import resource

    for kind, needed, unit, what, option in [
        (resource.RLIMIT_AS, memory_mb, MB, "MB of memory", "-v"),
        (resource.RLIMIT_DATA, memory_mb, MB, "MB of memory", "-d"),
        (resource.RLIMIT_FSIZE, file_mb, MB, "MB for one file", "-f"),
        (resource.RLIMIT_NOFILE, open_files, 1, "open files", "-n"),
    ]:
        allowed = resource.getrlimit(kind)[0]
        if allowed != resource.RLIM_INFINITY and allowed < needed * unit:
            raise UserError(
                f"This needs {needed:g} {what}, but the limit here is {allowed // unit}. "
                f"Raise it with `ulimit {option}`, or in your job's settings."
            )
