"""The limits that the kernel enforces: those that we need, and those that a sandbox is given."""

import math
import sys

from msgspec.structs import replace

from .errors import UserError
from .limits import MB, Limits

if sys.platform == "linux":  # elsewhere, the supervisor's own meters are all that there is
    import resource

_SANDBOX_OPEN_FILES = 64
_GRADER_MEMORY_MB = 400  # of address space, for Python, NumPy and pytest
_GRADER_OPEN_FILES = 32
_FILES_FOR_EACH_JOB = 8


def memory_in_use() -> int:
    """This process's bytes, as `memory_mb` counts them on this system."""
    import psutil  # not before it is needed, since every sandbox would inherit it

    memory = psutil.Process().memory_info()
    return memory.vms if sys.platform == "linux" else memory.rss


def widened(limits: Limits, preloaded: int, largest_file: int) -> Limits:
    """What the kernel must allow, given the bytes of the packages and of a provided file."""
    return replace(
        limits,
        memory_mb=limits.memory_mb + math.ceil(preloaded / MB),
        scratch_mb=limits.scratch_mb + math.ceil(largest_file / MB),
    )


def apply_rlimits(limits: Limits) -> None:
    if sys.platform != "linux":
        return
    for kind, value in {
        resource.RLIMIT_AS: limits.memory_mb * MB,
        resource.RLIMIT_FSIZE: limits.scratch_mb * MB,
        resource.RLIMIT_CPU: 2 * limits.submission_seconds + 5,  # should its supervisor freeze
        resource.RLIMIT_NOFILE: _SANDBOX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }.items():
        ceiling = resource.getrlimit(kind)[1]
        value = int(value) if ceiling == resource.RLIM_INFINITY else min(int(value), ceiling)
        resource.setrlimit(kind, (value, value))


def require_room_to_start() -> None:
    """With less, an import fails obscurely, or the BLAS library ends the process."""
    _require(_GRADER_MEMORY_MB, _GRADER_OPEN_FILES, 0)


def require_room_to_grade(limits: Limits, jobs: int) -> None:
    """A sandbox inherits our limits, so lower ones would pass for the student's fault."""
    files = _SANDBOX_OPEN_FILES + _FILES_FOR_EACH_JOB * jobs
    _require(max(_GRADER_MEMORY_MB, limits.memory_mb), files, limits.scratch_mb)


def _require(memory_mb: float, open_files: int, file_mb: float) -> None:
    if sys.platform != "linux":
        return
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
