"""The trusted side's view of a namespace, wherever that namespace lives."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from ..limits import Limits
from ..results import Outcome, Place
from . import wire
from .inside.host import Host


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
    hides_values = False  # whether a check is kept from seeing what is returned
    objects: frozenset[str] | None = None  # of a replayed reference; see `Conversation`
    call_back: Callable[[bytes], bytes] | None = None  # answers a `wire.Calling`, during a case

    def prepare(self, names: Iterable[str], hidden: bool) -> None:  # noqa: B027
        """The next cases ask for the globals `names`, and their inputs may be `hidden`."""

    def begin(self) -> None:  # noqa: B027
        """A case starts."""

    def restart_if_used(self) -> bool:
        """If the far side has served another case too, start afresh and say so."""
        return False

    @abstractmethod
    def exchange(self, request: bytes) -> bytes:
        """Send one request and return its reply. May raise `Stopped`."""

    def exchange_all(self, cases: Sequence[Sequence[bytes]]) -> list[list[bytes]]:
        """The replies to each case's requests. It may stop short, at any case."""
        return [list(map(self.exchange, requests)) for requests in cases]

    @abstractmethod
    def cpu_seconds(self) -> float:
        """A clock of the work done on the far side."""

    def halt(self, stopped: Stopped) -> Stopped:
        """Give up on the far side's state, because of `stopped`."""
        return stopped

    def why_undefined(self, name: str) -> tuple[str, Place | None] | None:
        """What went wrong where `name` should have been defined, if that is known."""
        return None

    def last_set(self, name: str) -> Place | None:
        """The last line that gives the global `name` a value, if that is known."""
        return None

    def uses(self, roots: Iterable[str], broadly: bool = False) -> set[str] | None:
        """The names that `roots` depend on, by the student's account; None if there is none."""
        self.begin()
        with suppress(Stopped, wire.Malformed):
            reply = wire.read_reply(self.exchange(wire.encode(wire.Uses(sorted(roots), broadly))))
            return reply.names if isinstance(reply, wire.Used) else None
        return None


class LocalLink(Link):
    """A namespace in this process. It goes through the wire format too, to behave the same."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.callables = host.callables

    def exchange(self, request: bytes) -> bytes:
        self._host.call_back = self.call_back
        return wire.encode(self._host.reply(request))

    def cpu_seconds(self) -> float:
        return time.thread_time()
