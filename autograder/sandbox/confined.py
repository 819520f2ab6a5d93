"""Start the fork server, and ask it for confined sandboxes. Threads and workers share it."""

import contextlib
import os
import select
import site
import socket
import subprocess
import sys
import tempfile
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import msgspec

from ..errors import UserError
from ..limits import Limits
from .process import NotStarted, Process
from .server_messages import Greeting, Lease, Settings
from .supplies import Supplies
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

    def __init__(
        self, limits: Limits, forbidden: tuple[str, ...], supplies: Supplies | None = None
    ) -> None:
        if sys.platform != "linux":
            raise no_sandbox("this is not Linux")
        self._limits = limits
        self._supplies = supplies or Supplies()
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        settings = Settings(theirs.fileno(), limits, forbidden, self._supplies)
        with theirs, tempfile.TemporaryFile() as order:  # too long for an argument or a pipe
            order.write(msgspec.json.encode(settings))
            order.seek(0)
            self._server = subprocess.Popen(
                # -S: a .pth file could put a checkout, and so a course, on the path.
                command("server", "-S", path=_package_folders()),
                cwd="/",
                env={key: os.environ[key] for key in _PASSED_ON if key in os.environ} | ENVIRONMENT,
                stdin=order,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C must leave it alive to clean up
            )

    @cached_property
    def protections(self) -> tuple[str, ...]:
        seconds = START_SECONDS + self._supplies.seconds_to_load
        if not select.select([self._control], [], [], seconds)[0]:
            self._server.kill()
            raise no_sandbox(f"it did not start within {seconds} s")
        if not (said := self._control.recv(1 << 16)):
            raise no_sandbox(f"it did not start: {last_words(self._server)}")
        greeting = msgspec.json.decode(said, type=Greeting)
        if greeting.obstacle:
            raise UserError(greeting.obstacle)
        return greeting.protections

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

        free = self._supplies.sizes, lease.preloaded
        return Process(lease.pid, channel, trace, lease.folder, lease.uid, self._limits, end, *free)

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
