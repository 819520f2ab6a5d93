"""Measure and remove the files that a sandbox made."""

import contextlib
import os
import shutil
import stat
import subprocess
from collections.abc import Iterable
from pathlib import Path

FILE_COST = 64 * 1024  # the least that a file counts for, which also bounds their number
# Without Landlock nothing stops a write to these, so what a sandbox's user owns there is its own.
_WORLD_WRITABLE = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def strays(uid: int | None) -> list[str]:
    found = []
    for folder in _WORLD_WRITABLE if uid else ():
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    found += [entry.path] * (entry.stat(follow_symlinks=False).st_uid == uid)
    return found


def holds_more_than(paths: Iterable[str], limit: float) -> bool:
    pending = list(paths)
    while pending and limit >= 0:
        path = pending.pop()
        try:
            limit -= max(os.lstat(path).st_size, FILE_COST)
            if not os.path.islink(path) and os.path.isdir(path):
                pending += [entry.path for entry in os.scandir(path)]
        except FileNotFoundError:
            continue
        except OSError:
            return True  # it was made unreadable, or too deep to name: either hides its size
    return limit < 0


def wipe(path: str | Path) -> None:
    try:
        (shutil.rmtree if stat.S_ISDIR(os.lstat(path).st_mode) else os.unlink)(path)
    except (OSError, RecursionError):
        if os.name == "posix" and os.path.lexists(path):
            # These cope with any depth, and with folders of mode 0.
            subprocess.run(["/bin/chmod", "-R", "u+rwx", path], capture_output=True)
            subprocess.run(["/bin/rm", "-rf", path], capture_output=True)
