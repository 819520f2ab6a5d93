"""Charge what a statement or call leaves behind to that code, and not to whatever runs next.

This only places the blame. The supervisor enforces the limits.
"""

import mmap
import os
import signal
import threading
import time
from collections.abc import Mapping

from ...limits import MB, Limits
from .. import scratch, wire

HEADROOM = 48 * MB  # what later answers must still be able to allocate
_TIMERS = [getattr(signal, name) for name in dir(signal) if name.startswith("ITIMER_")]


class Leftovers:
    def __init__(self, limits: Limits, provided: Mapping[str, int]) -> None:
        self._limits = limits
        self._folder = os.getcwd()
        self._free = scratch.free_of_charge(self._folder, provided)
        self._threads = set(threading.enumerate())

    def settle(self) -> wire.Exceeded | None:
        """Stop timers and wait for busy threads. Returns the limit that is used up, if one is."""
        for timer in _TIMERS:
            signal.setitimer(timer, 0)
        if started := set(threading.enumerate()) - self._threads:
            _wait_while_busy(started)
            self._threads |= started
        try:
            mmap.mmap(-1, HEADROOM).close()
        except OSError:
            return wire.Exceeded("memory")
        if scratch.is_full(self._folder, self._limits, self._free):
            return wire.Exceeded("scratch")
        return None


def _wait_while_busy(threads: set[threading.Thread]) -> None:
    while any(thread.is_alive() for thread in threads):
        before = time.process_time()
        time.sleep(0.1)
        if time.process_time() - before < 0.002:
            return
