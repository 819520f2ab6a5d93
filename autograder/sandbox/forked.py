"""Start the fork server, and ask it for confined sandboxes. Threads and workers share it."""

import contextlib
import os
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
from .orders import PRELOADS, Greeting, Lease, Settings
from .plain import ENVIRONMENT, command
from .process import Process

_PASSED_ON = (
    "HOME",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "OPENBLAS_CORETYPE",
    "PATH",
)  # to the server only


def no_sandbox(obstacle: str) -> UserError:
    return UserError(
        f"There is no sandbox for the students' code, because {obstacle}.\n"
        "Grade on Linux 5.13 or later with Landlock enabled, or as root in a container (see the "
        "Dockerfile). If you trust every submission as your own code, pass --trust-submissions."
    )


class ForkLauncher:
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
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C must leave it alive to clean up
            )

    @cached_property
    def protections(self) -> tuple[str, ...]:
        said = self._control.recv(4096)
        greeting = msgspec.json.decode(said, type=Greeting) if said else None
        if not greeting or not greeting.protections:
            raise no_sandbox(greeting.obstacle if greeting else "the fork server did not start")
        return greeting.protections

    def start(self, source: str) -> Process:
        wanted = [module for module, sign in PRELOADS.items() if sign.search(f"\n{source}")]
        ours, theirs = zip(*(socket.socketpair() for _ in range(3)), strict=True)
        channel, trace, lease_line = ours
        with theirs[0], theirs[1], theirs[2]:
            order = " ".join(["start", *wanted]).encode()
            socket.send_fds(self._control, [order], [end.fileno() for end in theirs])
        lease = msgspec.json.decode(lease_line.recv(4096), type=Lease)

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
        self._server.wait()


def _package_folders() -> tuple[str, ...]:
    """Where libraries are installed: the only part of our path that a sandbox may import from."""
    specs = filter(None, map(find_spec, ("numpy", "msgspec", "py_landlock", "IPython")))
    found = [str(Path(spec.origin or "").parents[1]) for spec in specs]
    standard = {*site.getsitepackages(), site.getusersitepackages()}
    return tuple(dict.fromkeys([*(entry for entry in sys.path if entry in standard), *found]))
