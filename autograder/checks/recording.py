"""The reference's replies to one case, recorded once and replayed for every submission."""

from zlib import crc32

import numpy as np
from msgspec import Struct

from ..sandbox.link import Link, thread_seconds
from .failure import CheckError


class Recording(Struct, array_like=True):
    callables: frozenset[str]
    names: set[str] = set()  # the globals, and each `.attribute`, that the case asks for
    read: set[str] = set()  # the reference's globals whose values it fetches
    requests: list[int] = []  # checksums
    replies: list[bytes] = []
    clock: list[float] = []


class Recorder(Link):
    def __init__(self, link: Link) -> None:
        self._link = link
        self.callables = link.callables
        self.recording = Recording(link.callables)
        self.sent: list[bytes] = []

    def exchange(self, request: bytes) -> bytes:
        reply = self._link.exchange(request)
        self.sent.append(request)
        self.recording.requests.append(crc32(request))
        self.recording.replies.append(reply)
        return reply

    def cpu_seconds(self) -> float:
        self.recording.clock.append(self._link.cpu_seconds())
        return self.recording.clock[-1]


class Replay(Link):
    """`pace` is the `yardstick()` of the machine that recorded, if that is not this one."""

    def __init__(self, recording: Recording, pace: float | None = None) -> None:
        self.callables = recording.callables
        self._exchanges = zip(recording.requests, recording.replies, strict=True)
        self._clock = iter(recording.clock)
        # On another machine, a check's inputs may differ in their last bit.
        self._exact = pace is None
        self._scale = yardstick() / pace if pace and recording.clock else 1.0

    def exchange(self, request: bytes) -> bytes:
        checksum, reply = next(self._exchanges, (None, None))
        if reply is None or (self._exact and checksum != crc32(request)):
            raise CheckError(
                "what it asks of `reference` changed between runs; "
                "that may depend on `rng` and its parameters, never on the student's results"
            )
        return reply

    def cpu_seconds(self) -> float:
        return next(self._clock) * self._scale


def yardstick() -> float:
    """This machine's seconds for a fixed mix of interpreter and array work."""
    values = np.arange(4096.0)
    times = []
    for _ in range(7):
        start = thread_seconds()
        for step in range(200):
            (values[step:] * 2.0).sum()
        times.append(thread_seconds() - start)
    return min(times)
