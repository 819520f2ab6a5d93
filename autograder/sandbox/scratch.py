"""Measure and remove the files that a sandbox made."""

import contextlib
import glob
import os
import shutil
import stat
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..limits import MB, Limits

FILE_COST = 64 * 1024  # the least that a file counts for, which also bounds their number
# Without Landlock nothing stops a write to these, so what a sandbox's user owns there is its own.
_WORLD_WRITABLE = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def strays(uid: int | None) -> list[str]:
    if not uid:
        return []
    found = []
    for folder in _WORLD_WRITABLE:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if entry.stat(follow_symlinks=False).st_uid == uid:
                        found.append(entry.path)
    return found


def unlinked_bytes(pid: int) -> int:
    """In files that a process has deleted but still holds open. Linux only; elsewhere 0."""
    total = 0
    for descriptor in glob.glob(f"/proc/{pid}/fd/*"):
        with contextlib.suppress(OSError):
            status = os.stat(descriptor)
            if status.st_nlink == 0:
                total += status.st_size
    return total


def free_of_charge(folder: str, provided: Mapping[str, int]) -> dict[str | int, int]:
    """The bytes that do not count: each provided file's size, and the folders.

    A file is known by its path, in case it is rewritten, and by its inode, in case it is renamed.
    """
    free: dict[str | int, int] = {folder: FILE_COST}
    for name, size in provided.items():
        path = folder
        for part in name.split("/"):
            path = os.path.join(path, part)
            free[path] = FILE_COST
        free[path] = max(size, FILE_COST)
        with contextlib.suppress(FileNotFoundError):  # a module, which is written later
            status = os.lstat(path)
            free[status.st_ino] = status.st_size
    return free


def is_full(
    folder: str,
    limits: Limits,
    free: Mapping[str | int, int],
    elsewhere: Sequence[str] = (),
    besides: int = 0,
) -> bool:
    limit = limits.scratch_mb * MB - besides
    pending = [folder, *elsewhere]
    while pending and limit >= 0:
        path = pending.pop()
        try:
            status = os.lstat(path)
            allowance = free.get(path) or free.get(status.st_ino, 0)
            limit -= max(0, max(status.st_size, FILE_COST) - allowance)
            if stat.S_ISDIR(status.st_mode):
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
