"""Start the fork server, and ask it for confined sandboxes. Threads and workers share it."""

import contextlib
import os
import select
import site
import socket
import subprocess
import sys
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import msgspec

from ..errors import UserError
from ..limits import Limits
from .process import NotStarted, Process
from .server_messages import Lease, Settings
from .unconfined import ENVIRONMENT, START_SECONDS, command, last_words

_PASSED_ON = ("HOME", "TMPDIR", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PATH")  # to the server


def no_sandbox(obstacle: str) -> UserError:
    return UserError(
        f"There is no sandbox for the students' code, because {obstacle}.\n"
        "Grade on Linux 5.13 or later with Landlock enabled, or as root in a container (see the "
        "Dockerfile). If you trust every submission as your own code, pass --trust-submissions."
    )


class ConfinedLauncher:
    """Starting returns at once, so the server warms up while the caller does."""

    def __init__(self, limits: Limits, forbidden: tuple[str, ...]) -> None:
        if sys.platform != "linux":
            raise no_sandbox("this is not Linux")
        self._limits = limits
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        settings = msgspec.json.encode(Settings(theirs.fileno(), limits, forbidden)).decode()
        with theirs:
            self._server = subprocess.Popen(
                # -S: a .pth file could put a checkout, and so a course, on the path.
                [*command("server", "-S", path=_package_folders()), settings],
                cwd="/",
                env={key: os.environ[key] for key in _PASSED_ON if key in os.environ} | ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C must leave it alive to clean up
            )

    @cached_property
    def protections(self) -> tuple[str, ...]:
        if not select.select([self._control], [], [], START_SECONDS)[0]:
            self._server.kill()
            raise no_sandbox(f"it did not start within {START_SECONDS} s")
        if not (said := self._control.recv(4096)):
            raise no_sandbox(f"it did not start: {last_words(self._server)}")
        return msgspec.json.decode(said, type=tuple[str, ...])

    def start(self) -> Process:
        ours, theirs = zip(*(socket.socketpair() for _ in range(3)), strict=True)
        channel, trace, lease_line = ours
        theirs[1].setblocking(False)  # a dump that nobody reads must not keep a crash from ending
        with theirs[0], theirs[1], theirs[2]:
            socket.send_fds(self._control, [b"+"], [end.fileno() for end in theirs])
        lease = msgspec.json.decode(lease_line.recv(4096), type=Lease)
        if lease.obstacle:
            for each in ours:
                each.close()
            raise NotStarted(lease.obstacle)

        def end() -> None:
            with lease_line:
                # Its sandboxes die with the server, and that must not look like their own crash.
                lease_line.setblocking(False)
                with contextlib.suppress(BlockingIOError):
                    lease_line.recv(1)
                    raise RuntimeError("the fork server ended while a submission was running")

        return Process(lease.pid, channel, trace, lease.folder, lease.uid, self._limits, end)

    def close(self) -> None:
        """Returns once every sandbox is dead and its files are gone."""
        self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        with self._server:  # closes its pipe, and waits
            pass


def _package_folders() -> tuple[str, ...]:
    """Where libraries are installed: the only part of our path that a sandbox may import from."""
    specs = filter(None, map(find_spec, ("numpy", "msgspec", "py_landlock", "IPython")))
    found = [str(Path(spec.origin or "").parents[1]) for spec in specs]
    standard = {*site.getsitepackages(), site.getusersitepackages()}
    return tuple(dict.fromkeys([*(entry for entry in sys.path if entry in standard), *found]))
