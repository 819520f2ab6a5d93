"""The limits that the kernel enforces inside a sandbox."""

import sys

from ...limits import MB, Limits
from ...machine import SANDBOX_OPEN_FILES

if sys.platform == "linux":
    import resource


def apply_rlimits(limits: Limits) -> None:
    """Linux only. Elsewhere, the supervisor's own meters are all that there is."""
    if sys.platform != "linux":
        return
    for kind, value in {
        resource.RLIMIT_AS: limits.memory_mb * MB,
        resource.RLIMIT_FSIZE: limits.scratch_mb * MB,
        resource.RLIMIT_CPU: 2 * limits.submission_seconds + 5,  # should its supervisor freeze
        resource.RLIMIT_NOFILE: SANDBOX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }.items():
        ceiling = resource.getrlimit(kind)[1]
        value = int(value) if ceiling == resource.RLIM_INFINITY else min(int(value), ceiling)
        resource.setrlimit(kind, (value, value))
