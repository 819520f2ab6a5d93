"""The trusted side's view of a namespace, wherever that namespace lives."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache

from ..limits import MB, Limits
from ..results import Outcome, Place
from . import wire
from .host import Host


class Stopped(Exception):
    """The student's code ran into a limit, or took its interpreter down."""

    def __init__(self, outcome: Outcome, reason: str, place: Place | None = None) -> None:
        super().__init__(reason)
        self.outcome = outcome
        self.reason = reason  # completes "It ..."
        self.place = place


def garbled() -> Stopped:
    return Stopped(Outcome.CRASHED, "interfered with its connection to the grader")


def over_limit(exceeded: wire.Exceeded, limits: Limits) -> Stopped:
    outcome, reason = {
        "memory": (Outcome.MEMORY_LIMIT, f"needed more than {limits.memory_mb:g} MB of memory"),
        "scratch": (Outcome.SCRATCH_LIMIT, f"wrote more than {limits.scratch_mb:g} MB of files"),
        "size": (Outcome.SIZE_LIMIT, f"gave a result of more than {limits.reply_mb:g} MB"),
    }[exceeded.limit]
    return Stopped(outcome, f"{reason}, which is the limit", exceeded.place)


class Link(ABC):
    limits = Limits()
    callables: frozenset[str] = frozenset()  # graded names that are functions or classes
    topic = ""  # the question that is being checked
    hopeless: str | None = None  # the topic on which timed calls have been far too slow

    def handed_over(self, value: object) -> object:
        """What a check gets to see of a returned value."""
        return value

    def restart_if_shared(self) -> bool:
        """If the far side has served another topic too, start afresh and say so."""
        return False

    def begin(self) -> None:  # noqa: B027
        """A check starts."""

    @abstractmethod
    def exchange(self, request: bytes) -> bytes:
        """Send one request and return its reply. May raise `Stopped`."""

    def exchange_all(self, requests: list[bytes]) -> list[bytes] | None:
        """The replies to several checks' requests, or None if they must be sent one by one."""
        return list(map(self.exchange, requests))

    @abstractmethod
    def cpu_seconds(self) -> float:
        """A clock of the work done on the far side."""

    def halt(self, stopped: Stopped) -> Stopped:
        """Give up on the far side's state, because of `stopped`."""
        return stopped

    def why_undefined(self, name: str) -> tuple[str, Place | None] | None:
        """What went wrong where `name` should have been defined, if that is known."""
        return None

    def uses(self, roots: Iterable[str]) -> set[str] | None:
        """The names that `roots` depend on, by the student's account; None if there is none."""
        self.begin()
        request = wire.encode(wire.Request("uses", True, wire.NAMESPACE, "", sorted(roots), {}))
        try:
            reply = wire.read_reply(self.exchange(request))
        except (Stopped, wire.Malformed):
            return None
        if isinstance(reply, wire.Returned) and isinstance(reply.value, list):
            return {name for name in reply.value if isinstance(name, str)}
        return None


class LocalLink(Link):
    """A namespace in this process. It goes through the wire format too, to behave the same."""

    def __init__(self, host: Host, names: Iterable[str]) -> None:
        self._host = host
        self.callables = host.callables(names)

    @classmethod
    def to(cls, namespace: dict, names: Iterable[str]) -> "LocalLink":
        return cls(Host(namespace, cls.limits.reply_mb * MB), names)

    def exchange(self, request: bytes) -> bytes:
        return wire.encode(self._host.reply(request))

    def cpu_seconds(self) -> float:
        _warm_heap()
        return thread_seconds()


@cache
def _warm_heap() -> None:
    """Keep page faults out of a timing. They can take most of a short call, and vary severalfold.

    Freeing one large block makes glibc hold on to freed memory, and the next one is then kept.
    """
    bytes(24 * MB)
    bytearray(b"x") * (14 * MB)


# Windows counts CPU time in steps of 16 ms, which is far longer than a timed call.
thread_seconds = time.perf_counter if sys.platform == "win32" else time.thread_time
