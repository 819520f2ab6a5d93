"""The fork server: a warm interpreter that has never seen a secret or a student's text.

It forks a confined child on request, and kills it and removes its files when the request's lease
closes. It does the same for all of them when its control line closes, however the grader ended.
"""

import contextlib
import gc
import os
import pwd
import secrets
import select
import signal
import socket
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import msgspec
import numpy as np

from ...errors import UserError
from ...machine import require_room_to_grade, widened
from .. import scratch
from ..server_messages import Greeting, Lease, Settings
from ..supplies import LIBRARY_SETTINGS
from .child import serve
from .confine import OWN_USER, Confinement
from .preload import preload
from .shared_files import SharedFiles

_UIDS = range(40_000, 60_000)  # inside the 65,536 ids that a user namespace usually maps
_CHANNEL, _TRACE = 3, 4


class Server:
    def __init__(
        self, control: socket.socket, confinement: Confinement, root: str, settings: Settings
    ) -> None:
        self._control = control
        self._confinement = confinement
        self._root = root
        self._leases: dict[socket.socket, Lease] = {}
        self._supplies = supplies = settings.supplies
        shared = Path(root, "provided")
        shared.mkdir()
        self._files = SharedFiles(supplies, shared)
        confinement.let_read(shared)
        # Not the settings and fonts of whoever grades.
        os.environ["MPLCONFIGDIR"] = os.path.join(root, "matplotlib")
        self._preloaded = preload(supplies.modules, settings.forbidden)
        self._limits = widened(settings.limits, self._preloaded, supplies.largest)
        require_room_to_grade(self._limits, jobs=0)

    def run(self) -> None:
        try:
            while True:
                for ready in select.select([self._control, *self._leases], [], [])[0]:
                    if ready is not self._control:
                        self._release(ready)
                    elif not self._take_order():
                        return
        finally:
            for line in list(self._leases):
                self._release(line)

    def _take_order(self) -> bool:
        descriptors = socket.recv_fds(self._control, 1, 3)[1]
        if not descriptors:
            return False
        channel, trace, line = descriptors
        try:
            folder, uid = tempfile.mkdtemp(dir=self._root), self._free_uid()
            self._files.lay_out(folder, uid)
            if (pid := os.fork()) == 0:
                self._become_sandbox(channel, trace, folder, uid)
            lease = Lease(pid, folder, uid, self._preloaded)
        except OSError as error:
            lease = Lease(0, "", None, obstacle=str(error))
        os.close(channel)
        os.close(trace)
        holder = socket.socket(fileno=line)
        with contextlib.suppress(OSError):  # its holder has died; the next round releases it
            holder.send(msgspec.json.encode(lease))
        if lease.obstacle:
            holder.close()
        else:
            self._leases[holder] = lease
        return True

    def _become_sandbox(self, channel: int, trace: int, folder: str, uid: int | None) -> NoReturn:
        def confine() -> None:
            # No further than the highest: without `close_range`, Python tries each number in turn.
            highest = max(map(int, os.listdir("/proc/self/fd")))
            os.closerange(_TRACE + 1, highest + 1)
            null = os.open(os.devnull, os.O_RDWR)
            for standard in range(3):
                os.dup2(null, standard)
            os.environ.clear()
            os.environ.update(LIBRARY_SETTINGS, HOME=folder, TMPDIR=folder)
            tempfile.tempdir = folder
            self._confinement.apply(folder, uid, self._limits)
            self._files.copy_on_write()

        try:
            for inherited in (self._control, *self._leases):
                inherited.detach()
            spare = os.dup2(trace, max(channel, trace) + 1)
            os.dup2(channel, _CHANNEL)
            os.dup2(spare, _TRACE)
            line = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, _CHANNEL)
            serve(line, _TRACE, confine, self._supplies.sizes)
        finally:
            os._exit(1)

    def _free_uid(self) -> int | None:
        if self._confinement.files != OWN_USER:
            return None
        taken = {user.pw_uid for user in pwd.getpwall()} | {s.uid for s in self._leases.values()}
        while True:
            uid = secrets.choice(_UIDS)
            if uid not in taken and not scratch.strays(uid):
                return uid

    def _release(self, line: socket.socket) -> None:
        lease = self._leases.pop(line)
        line.close()
        os.kill(lease.pid, signal.SIGKILL)
        os.waitpid(lease.pid, 0)
        for path in (lease.folder, *scratch.strays(lease.uid)):
            scratch.wipe(path)


def _warm_up() -> None:
    """Do here, once, what each sandbox would otherwise pay for on first use.

    Nothing is loaded later, so every sandbox starts alike, whatever was graded before it.
    """
    square = np.random.default_rng(0).normal(size=(64, 64))
    np.fft.rfft2(square @ square)  # BLAS takes its buffer, and numpy.fft is imported
    np.median(np.unique(np.pad(square, 1)))  # and numpy.ma
    np.array2string(square)
    import_module("zipfile")  # the template's first cell imports it
    import_module("IPython.core.inputtransformer2")


def _serve(control: socket.socket, confinement: Confinement, root: str, settings: Settings) -> None:
    try:
        server = Server(control, confinement, root, settings)
    except (UserError, OSError) as error:
        control.send(msgspec.json.encode(Greeting(obstacle=f"Nothing was graded. {error}")))
        return
    gc.set_threshold(20_000)  # parsing a notebook makes thousands of objects, and no garbage
    gc.freeze()  # so that a collection in a child does not copy every page
    control.send(msgspec.json.encode(Greeting(confinement.protections)))
    server.run()


def main() -> None:
    settings = msgspec.json.decode(sys.stdin.read(), type=Settings)
    control = socket.socket(fileno=settings.control)
    sys.path.pop()  # the engine is loaded, and the folder that holds it may be a course
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    confinement = Confinement(settings.forbidden)
    _warm_up()
    # Another user could not reach a folder under a private TMPDIR.
    root = tempfile.mkdtemp(
        prefix="autograder-", dir="/tmp" if confinement.files == OWN_USER else None
    )
    try:
        os.chmod(root, 0o711 if confinement.files == OWN_USER else 0o700)
        with contextlib.suppress(ConnectionError):
            _serve(control, confinement, root, settings)
    finally:
        scratch.wipe(root)
    os._exit(0)
