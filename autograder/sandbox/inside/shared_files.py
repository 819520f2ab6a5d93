"""Keep one read-only copy of the provided files, which every confined sandbox links to."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

from ...limits import MB
from ..supplies import Supplies

COPIED_BYTES = 8 * MB  # of the smallest files together, which take a few milliseconds to copy


class SharedFiles:
    def __init__(self, supplies: Supplies, folder: Path) -> None:
        self._folder = folder
        self._copied: list[str] = []
        self._linked: list[str] = []
        total = 0
        for name in sorted(supplies.data_files, key=supplies.sizes.__getitem__):
            total += supplies.sizes[name]
            (self._copied if total <= COPIED_BYTES else self._linked).append(name)
        supplies.copy_to(folder)
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o444)

    def lay_out(self, scratch: str, uid: int | None) -> None:
        """In the server, before the sandbox exists."""
        for name in (*self._copied, *self._linked):
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
        for name in self._copied:
            shutil.copyfile(self._folder / name, Path(scratch, name))
        for name in self._linked:
            Path(scratch, name).symlink_to(self._folder / name)
        if uid is not None:
            for path in Path(scratch).rglob("*"):
                os.lchown(path, uid, uid)

    def copy_on_write(self) -> None:
        """In the sandbox. This is a convenience: it is the kernel that guards the shared copy."""
        if self._linked:
            sys.addaudithook(self._before_opening)

    def _before_opening(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open":
            return
        path, _, flags = arguments
        if isinstance(path, int) or not flags & (os.O_WRONLY | os.O_RDWR) or flags & os.O_EXCL:
            return
        if not os.path.islink(path):
            return
        original = Path(os.fsdecode(os.readlink(path)))
        if original.is_relative_to(self._folder):
            os.unlink(path)
            if not flags & os.O_TRUNC:
                shutil.copyfile(original, path)
