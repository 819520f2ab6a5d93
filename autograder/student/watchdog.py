"""A link to the kernel's own memory, which stops a case at the grader's limits."""

import _thread
import builtins
import linecache
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from types import FrameType
from typing import Any

import psutil

from ..limits import MB, Limits
from ..results import Outcome, Place
from ..sandbox import wire
from ..sandbox.inside.capture import Capture
from ..sandbox.inside.errors import clipped
from ..sandbox.inside.host import Host
from ..sandbox.link import LocalLink, Stopped, over_limit
from . import kernel

_TICK = 0.02  # seconds; a loop that fills memory takes some 10 MB in that time
_SIGNAL = signal.SIGABRT  # only ever simulated; Windows has it too, and no kernel uses it
_PYTHONS_OWN_MB = 200  # of the grader's memory limit, for Python and NumPy
_MOST_PRINTS = 500  # for one question; a loop can print enough to freeze the browser


class _Halt(KeyboardInterrupt):
    """Passes through `except Exception`, and through the host."""


class KernelLink(LocalLink):
    def __init__(self, host: Host, limits: Limits) -> None:
        super().__init__(host)
        self.limits = limits
        self._process = psutil.Process()
        self._printing_seconds = 0.0
        self.begin()

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Has the main thread look at its own use of time and memory, many times a second."""
        if threading.current_thread() is not threading.main_thread():  # it alone gets signals
            yield
            return
        done = threading.Event()

        def tick() -> None:
            while not done.wait(_TICK):
                _thread.interrupt_main(_SIGNAL)

        handler = signal.signal(_SIGNAL, self._look)
        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
            signal.signal(_SIGNAL, handler or signal.SIG_DFL)

    @contextmanager
    def few_prints(self) -> Iterator[None]:
        """The grader prints nothing during a check, so printing costs nothing here either."""
        printing, count = builtins.print, 0

        @wraps(printing)
        def limited(*values: object, file: Any = None, **options: Any) -> None:
            nonlocal count
            if file is not None or isinstance(sys.stdout, Capture):
                printing(*values, file=file, **options)
                return
            count += 1
            if count <= _MOST_PRINTS:
                with self._uncounted():
                    printing(*values, **options)
            elif count == _MOST_PRINTS + 1:
                printing("... The rest of what your code prints in this check is left out.")

        builtins.print = limited
        try:
            yield
        finally:
            builtins.print = printing

    @contextmanager
    def _uncounted(self) -> Iterator[None]:
        """In neither time nor steps, which a check of speed counts by tracing."""
        tracer, started = sys.gettrace(), time.thread_time()
        sys.settrace(None)
        try:
            yield
        finally:
            self._printing_seconds += time.thread_time() - started
            if not self._stopped:
                sys.settrace(tracer)

    def cpu_seconds(self) -> float:
        return time.thread_time() - self._printing_seconds

    def begin(self) -> None:
        self._stopped: Stopped | None = None
        self._cpu_before, self._memory_before = self.cpu_seconds(), self._process.memory_info().rss
        self._slept, self._last_look = 0.0, time.monotonic()

    def exchange(self, request: bytes) -> bytes:
        tracer = sys.gettrace()
        try:
            reply = super().exchange(request)
        except _Halt:
            reply = b""
        if self._stopped:  # even if the student's code caught `_Halt`, and went on to return
            sys.settrace(tracer)
            raise self._stopped
        return reply

    def last_set(self, name: str) -> Place | None:
        return kernel.last_set(name)

    def _look(self, number: int, frame: FrameType | None) -> None:
        """As in the grader, time asleep counts. A pause in a debugger does not."""
        now = time.monotonic()
        if frame and "sleep(" in _line(frame):
            self._slept += now - self._last_look
        self._last_look = now
        seconds = self.cpu_seconds() - self._cpu_before + self._slept
        grown_mb = (self._process.memory_info().rss - self._memory_before) / MB
        is_too_large = grown_mb > self.limits.memory_mb - _PYTHONS_OWN_MB
        if not is_too_large and seconds <= self.limits.check_seconds:
            return
        frames = _students_frames(frame)
        if not frames:
            return
        origin = kernel.origin(frames[0].f_code.co_filename) or ""
        place = Place(origin, frames[0].f_lineno, clipped(_line(frames[0])))
        if is_too_large:
            self._stopped = over_limit(wire.Exceeded("memory", place), self.limits)
        else:
            reason = f"ran for more than {self.limits.check_seconds:g} s, which is the limit"
            self._stopped = Stopped(Outcome.TIME_LIMIT, reason, place)
        # A bare `except:` in the loop would swallow this, so its first line raises it again.
        sys.settrace(lambda *event: None)
        for each in frames:
            each.f_trace = _halt_at_next_line
        raise _Halt


def _halt_at_next_line(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        raise _Halt
    return _halt_at_next_line


def _students_frames(frame: FrameType | None) -> list[FrameType]:
    """Those that a case has called, innermost first. There are none between cases."""
    called: list[FrameType] = []
    while frame:
        if frame.f_code is KernelLink.exchange.__code__:
            return [each for each in called if kernel.origin(each.f_code.co_filename)]
        called.append(frame)
        frame = frame.f_back
    return []


def _line(frame: FrameType) -> str:
    return linecache.getline(frame.f_code.co_filename, frame.f_lineno or 0)
