"""Abandon a timed call that has already failed. This saves time, and decides nothing."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


class FuseBlown(BaseException):
    """Not an `Exception`, which a student's code might catch."""


def _blow(*signalled: object) -> NoReturn:
    raise FuseBlown


@contextmanager
def fuse(cpu_seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGPROF, _blow)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
