"""A link to the kernel's own memory, which stops a case that runs past its time."""

import _thread
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..limits import Limits
from ..results import Outcome, Place
from ..sandbox.inside.errors import report
from ..sandbox.inside.host import Host
from ..sandbox.link import LocalLink, Stopped
from . import kernel

_TICK = 0.05  # CPU time is counted, so that a pause in a debugger is not


class KernelLink(LocalLink):
    def __init__(self, host: Host, limits: Limits) -> None:
        super().__init__(host)
        self.limits = limits
        self._deadline = 0.0
        self._lock = threading.Lock()
        self._is_running = self._has_fired = False

    @contextmanager
    def watched(self) -> Iterator[None]:
        done = threading.Event()

        def watch() -> None:
            # Again and again, since a bare `except:` in the loop would swallow the first.
            while not done.wait(_TICK):
                with self._lock:
                    if self._is_running and time.process_time() > self._deadline:
                        self._has_fired = True
                        _thread.interrupt_main()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def begin(self) -> None:
        self._deadline, self._has_fired = time.process_time() + self.limits.check_seconds, False

    def exchange(self, request: bytes) -> bytes:
        try:
            try:
                self._is_running = True
                return super().exchange(request)
            finally:
                with self._lock:
                    self._is_running = False
        except KeyboardInterrupt as interrupt:
            self._is_running = False
            if not self._has_fired:  # the student pressed Stop
                raise
            reason = f"ran for more than {self.limits.check_seconds:g} s, which is the limit"
            place = report(interrupt, kernel.origin).place
            raise Stopped(Outcome.TIME_LIMIT, reason, place) from None

    def last_set(self, name: str) -> Place | None:
        return kernel.last_set(name)
