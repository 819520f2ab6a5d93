"""Start sandboxes that confine nothing, without `fork`: for the self-check, and on trust."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec
import psutil

from ..limits import MB, Limits
from . import scratch
from .process import TICK, NotStarted, Process
from .supplies import LIBRARY_SETTINGS, PRELOADED_BYTES, Supplies

START_SECONDS = 20  # for a new interpreter to load NumPy, from a cold disk too
ENVIRONMENT = {
    **LIBRARY_SETTINGS,
    "PYTHONHASHSEED": "0",  # orders sets
    # Otherwise glibc hands each freed array back to the kernel, and timing counts page faults.
    **dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(16 * MB)),
    "PYTHONUTF8": "1",
}


def command(module: str, *flags: str, path: tuple[str, ...] = ()) -> list[str]:
    """Run `main` of a module of `inside` in a new interpreter, whatever this package is called."""
    entries = [*path, str(Path(__file__).resolve().parents[2])]
    main = f"from {__package__}.inside.{module} import main; main()"
    return [sys.executable, "-P", *flags, "-c", f"import sys; sys.path += {entries!r}; {main}"]


def last_words(ended: subprocess.Popen) -> str:
    """Why an interpreter that we started has ended."""
    said = ended.communicate()[1].decode(errors="replace").strip()
    return said.rpartition("\n")[2] or f"it ended with status {ended.returncode}"


class UnconfinedLauncher:
    protections: tuple[str, ...] = ()

    def __init__(
        self, limits: Limits, forbidden: tuple[str, ...] = (), supplies: Supplies | None = None
    ) -> None:
        self._limits = limits
        self._forbidden = forbidden
        self._supplies = supplies or Supplies()
        self._running: set[subprocess.Popen] | None = set()

    def start(self) -> Process:
        running = self._running
        if running is None:
            raise RuntimeError("grading has been stopped")
        folder = tempfile.mkdtemp(prefix="autograder-")
        child = subprocess.Popen(
            command("standalone"),
            cwd=folder,
            env=os.environ | ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

        def end() -> None:
            with contextlib.suppress(psutil.Error):
                for descendant in psutil.Process(child.pid).children(recursive=True):
                    descendant.kill()
            running.discard(child)
            child.kill()
            with child:  # closes its pipes, and waits
                pass
            scratch.wipe(folder)

        running.add(child)
        try:
            self._supplies.copy_to(folder)  # nothing here could guard a shared copy
            channel, preloaded = self._connect(child)
            free = self._supplies.sizes, preloaded
            return Process(child.pid, channel, None, folder, None, self._limits, end, *free)
        except BaseException:
            end()
            raise

    def close(self) -> None:
        """Each thread that was grading then finds its sandbox dead, and clears it away."""
        running, self._running = self._running, None
        for child in list(running or ()):
            child.kill()

    def _connect(self, child: subprocess.Popen) -> tuple[socket.socket, int]:
        """Windows cannot hand a socket to a child, so the child calls back with a password.

        After that it says how many bytes the packages took.
        """
        assert child.stdin
        token = secrets.token_hex()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(TICK)
            port = listener.getsockname()[1]
            order = port, token, self._limits, self._forbidden, self._supplies
            with contextlib.suppress(OSError):  # it has ended already
                os.write(child.stdin.fileno(), msgspec.json.encode(order) + b"\n")
            seconds = START_SECONDS + self._supplies.seconds_to_load
            deadline = time.monotonic() + seconds
            while child.poll() is None:
                if time.monotonic() > deadline:
                    raise NotStarted(f"Python did not answer within {seconds} s")
                with contextlib.suppress(TimeoutError):
                    channel, _ = listener.accept()
                    channel.settimeout(START_SECONDS)
                    if secrets.compare_digest(channel.recv(len(token)), token.encode()):
                        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        return channel, int.from_bytes(channel.recv(PRELOADED_BYTES))
                    channel.close()
        raise NotStarted(last_words(child))
