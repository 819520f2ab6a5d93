"""Choose the protections that this machine offers, and apply them to a forked process."""

import contextlib
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

from ...limits import Limits
from ...machine import apply_rlimits
from . import syscalls

LANDLOCK, OWN_USER = "Landlock", "separate user"
_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo", "/usr/share/fonts")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom", "/etc/ld.so.cache")
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_SCRATCH = (
    _READ | AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.REFER
    | AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
    | AccessFs.MAKE_SYM  # to rename the link to a provided file; seccomp refuses to make one
)  # fmt: skip


class Confinement:
    """Prepared once in the fork server; `apply` runs in each child, before any thread exists."""

    def __init__(self, forbidden: Sequence[str]) -> None:
        try:
            self._filter = syscalls.compile_filter()
        except (OSError, RuntimeError) as error:
            sys.exit(f"seccomp needs the libseccomp2 package ({error})")
        try:
            get_abi_version()
            self.files = LANDLOCK
        except LandlockError:
            if os.geteuid() != 0:
                sys.exit("the kernel offers no Landlock, and you are not root")
            self.files = OWN_USER
        self.protections = (self.files, "seccomp", "rlimits")
        packages = [Path(entry).resolve() for entry in sys.path if os.path.isdir(entry)]
        self._packages = packages
        banned = [Path(root, *name.split(".")) for root in packages for name in forbidden]
        # Conda keeps the shared libraries that extension modules need under the prefix's lib.
        others = [*_SYSTEM, *_DEVICES, sysconfig.get_config_var("LIBDIR") or "/lib"]
        roots = {*packages, *(Path(p).resolve() for p in others if os.path.exists(p))}
        banned = [path for path in banned if path.is_dir()]
        self._rules = Landlock(strict=False)
        if self.files == LANDLOCK:
            for path, access in (rule for root in roots for rule in _without(root, banned)):
                self._rules.add_path_rule(path, access=access)
            self._rules.add_path_rule(os.devnull, access=AccessFs.WRITE_FILE | AccessFs.TRUNCATE)

    def let_read(self, folder: Path) -> None:
        if self.files == LANDLOCK:
            self._rules.add_path_rule(folder, access=_READ)

    def apply(self, folder: str, uid: int | None, limits: Limits) -> None:
        server = os.getppid()
        with contextlib.suppress(OSError):  # short of memory, the kernel should kill this first
            Path("/proc/self/oom_score_adj").write_text("1000")
        os.chdir(folder)
        os.umask(0o077)
        if uid is None:
            self._rules.add_path_rule(folder, access=_SCRATCH).apply()  # on this child's copy
        else:
            self._become(uid)
        syscalls.drop_capabilities()
        syscalls.die_with_parent()  # a change of user clears it
        if os.getppid() != server:
            os._exit(1)
        apply_rlimits(limits)
        syscalls.load_filter(self._filter)

    def _become(self, uid: int) -> None:
        """Python may lie under a private folder such as /root. An open descriptor reaches past."""
        doors = {str(p): f"/proc/self/fd/{os.open(p, os.O_PATH)}" for p in self._packages}

        def through_door(entry: str) -> str:
            real = Path(entry).resolve()
            root = next((p for p in map(str, (real, *real.parents)) if p in doors), None)
            return entry if root is None else doors[root] + str(real)[len(root) :]

        for module in list(sys.modules.values()):
            if isinstance(path := getattr(module, "__dict__", {}).get("__path__"), list):
                path[:] = map(through_door, path)
        sys.path[:] = map(through_door, sys.path)
        os.chown(".", uid, uid)
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)


def _without(root: Path, banned: Sequence[Path]) -> Iterator[tuple[Path, AccessFs]]:
    """Landlock cannot deny part of an allowed folder, so allow the other parts one by one."""
    if root in banned:
        return
    if not any(path.is_relative_to(root) for path in banned):
        yield root, _READ if root.is_dir() else AccessFs.READ_FILE
        return
    yield root, AccessFs.READ_DIR
    for child in root.iterdir():
        if not child.is_symlink():
            yield from _without(child, banned)
