"""One running sandbox, as its supervisor sees it: a line to it, and meters that it cannot touch."""

import contextlib
import os
import re
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path

import psutil

from ..limits import MB, Limits
from ..results import Outcome
from . import scratch, wire
from .link import Stopped, over_limit

TICK = 0.05  # seconds between looks at a sandbox that is busy
MAX_THREADS = 64  # root is exempt from RLIMIT_NPROC, so they are counted
_LINUX = sys.platform == "linux"
_DYING_SECONDS = 0.5
_STACK_LINE = re.compile(r'File "<cell (\d{1,9})>", line (\d{1,9})')


class NotStarted(Exception):
    """A sandbox failed before any of the student's code ran. The message is the cause."""


class Process:
    def __init__(
        self,
        pid: int,
        channel: socket.socket,
        trace: socket.socket | None,
        folder: str,
        uid: int | None,
        limits: Limits,
        end: Callable[[], None],
        provided: Mapping[str, int],
        preloaded: int,
    ) -> None:
        """`end` kills the process and removes `folder`. Until then, `pid` is not reused.

        The bytes of the `provided` files and the `preloaded` packages are not the student's.
        """
        self.pid = pid
        self.asleep = 0.0
        self._psutil = psutil.Process(pid)
        self._channel = channel
        self._trace = trace
        self._folder = folder
        self._uid = uid
        self._limits = limits
        self._end = end
        self._free = scratch.free_of_charge(folder, provided)
        self._preloaded = preloaded
        self._buffer = bytearray()
        self._longest = (limits.reply_mb + 4 * limits.output_mb + 1) * MB
        self._looked = time.monotonic()
        self._cpu = 0.0
        self._cpu_to_start = self._cpu_then = self.cpu_seconds()
        channel.settimeout(TICK)

    def cpu_seconds(self) -> float:
        if _LINUX:  # the kernel's clock for another process, as clock_getcpuclockid(3) makes it
            self._cpu = time.clock_gettime(~self.pid << 3 | 2)
        else:
            with contextlib.suppress(Exception):  # it has ended
                self._cpu = sum(self._psutil.cpu_times()[:2])
        return self._cpu

    def seconds(self) -> float:
        """At work or asleep, but not waiting for a core, since it was ready for a notebook."""
        return self.cpu_seconds() - self._cpu_to_start + self.asleep

    def send(self, message: bytes, watch: Callable[[], None]) -> None:
        """`watch` is called now and then, and raises to give up."""
        data = memoryview(wire.framed(message))
        while data:
            try:
                data = data[self._channel.send(data) :]
            except TimeoutError:
                self._look(watch, waiting=True)
            except OSError:
                raise self._crashed() from None

    def receive(self, watch: Callable[[], None]) -> bytes:
        message = self._take_message()
        while message is None:
            try:
                if not (chunk := self._channel.recv(1 << 18)):
                    raise self._crashed()
                self._buffer += chunk
            except TimeoutError:
                pass
            except OSError:
                raise self._crashed() from None
            message = self._take_message()
            self._look(watch, waiting=message is None)
        return message

    def _take_message(self) -> bytes | None:
        buffer, start = self._buffer, wire.FRAME.size
        if len(buffer) < start:
            return None
        end = start + wire.FRAME.unpack_from(buffer)[0]
        if end > self._longest:
            raise over_limit(wire.Exceeded("size"), self._limits)
        if len(buffer) < end:
            return None
        message = bytes(memoryview(buffer)[start:end])
        del buffer[:end]
        return message

    def last_line(self) -> tuple[int, int] | None:
        """Abort the process, and return the cell and line that it was on, by its own account."""
        if self._trace is None:
            return None
        os.kill(self.pid, signal.SIGABRT)
        dump = b""
        deadline = time.monotonic() + _DYING_SECONDS
        with contextlib.suppress(OSError):
            while len(dump) < 1 << 14 and (left := deadline - time.monotonic()) > 0:
                self._trace.settimeout(left)
                if not (chunk := self._trace.recv(1 << 14)):
                    break
                dump += chunk
        found = _STACK_LINE.search(dump.decode(errors="replace").rpartition("Current thread 0x")[2])
        return (int(found[1]), int(found[2])) if found else None

    def require_free_space(self) -> None:
        """Raises if it was the machine, and not the sandbox's own allowance, that was full."""
        with tempfile.TemporaryFile(dir=Path(self._folder).parent) as file:
            file.write(bytes(MB))

    def _crashed(self) -> Stopped:
        deadline = time.monotonic() + _DYING_SECONDS
        # Only Linux tells how it ended.
        with contextlib.suppress(OSError, ValueError, psutil.Error):
            while self._psutil.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.002)
            # The last field is its exit status. Confined, it cannot send itself this signal.
            if int(Path(f"/proc/{self.pid}/stat").read_bytes().split()[-1]) == signal.SIGKILL:
                raise RuntimeError("a sandbox was killed from outside, perhaps for lack of memory")
        return Stopped(Outcome.CRASHED, "stopped Python itself, by a crash or an exit")

    def close(self) -> None:
        with self._channel, self._trace or contextlib.nullcontext():
            self._end()

    def _look(self, watch: Callable[[], None], waiting: bool) -> None:
        """At most once a tick. `waiting`: the sandbox owes us something, so it should be busy."""
        if (now := time.monotonic()) - self._looked < TICK:
            return
        cpu = self.cpu_seconds()
        idle = min(now - self._looked, 2 * TICK) - (cpu - self._cpu_then)
        self._inspect(idle if waiting else 0)
        self._looked, self._cpu_then = now, cpu
        outside = scratch.strays(self._uid), scratch.unlinked_bytes(self.pid)
        if scratch.is_full(self._folder, self._limits, self._free, *outside):
            raise over_limit(wire.Exceeded("scratch"), self._limits)
        watch()

    def _inspect(self, idle: float) -> None:
        try:
            with self._psutil.oneshot():
                threads = self._psutil.num_threads()
                memory = self._psutil.memory_info().rss
        except psutil.Error:
            raise self._crashed() from None
        # Linux tells a sleeper from a process that waits for a core; elsewhere both count.
        if not _LINUX or not _any_thread_runnable(self.pid):
            self.asleep += max(idle, 0)
        if memory - self._preloaded > self._limits.memory_mb * MB:
            raise over_limit(wire.Exceeded("memory"), self._limits)
        if threads > MAX_THREADS:
            raise Stopped(Outcome.MEMORY_LIMIT, f"started more than {MAX_THREADS} threads")


def _any_thread_runnable(pid: int) -> bool:
    for path in islice(Path(f"/proc/{pid}/task").glob("*/stat"), 2 * MAX_THREADS):
        with contextlib.suppress(OSError):  # the thread has ended
            if path.read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D"):
                return True
    return False
