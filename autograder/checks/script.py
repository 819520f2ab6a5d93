"""Send many checks' requests in one message, instead of waiting for each reply in turn.

Most checks ask the same of every student. Their requests are known from the run on the reference,
so the sandbox can answer them all at once and the check can read the replies afterwards. This only
saves time: whenever anything is unusual, the case runs again a request at a time.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..results import Place
from ..sandbox import wire
from ..sandbox.link import Link, Stopped
from .case import PASSED, Case, Verdict
from .failure import FORGIVING, CheckError
from .recording import Recorder, Recording, Replay
from .sealed import Touched, satisfies, seal

Replies = dict[Case, tuple["Script", list[bytes]]]


class _OffScript(BaseException):
    """Not an `Exception`, which a case would report as the student's failure."""


@dataclass(frozen=True, eq=False)
class Script:
    """What a case asked of the reference when that stood in for a student, and was told."""

    requests: list[bytes]
    replies: list[bytes]
    callables: frozenset[str]
    reference: Recording
    sealed: Callable[[], list[object] | None]  # each reply's value, if the case passes them sealed

    @classmethod
    def of(cls, case: Case, student: Recorder, reference: Recording) -> "Script | None":
        """None unless the requests are safe to send early.

        A request that is built from an earlier reply would show a sandbox that reply's right
        value. So every reply is distorted, and the case must still ask exactly the same.
        """
        if student.recording.clock:  # a timed call is measured alone
            return None
        sealed = cache(partial(_sealed, case, student.recording, reference))
        script = cls(student.sent, student.recording.replies, student.callables, reference, sealed)
        distorted = Recorder(Replay(_distorted(student.recording)))
        token = FORGIVING.set(True)
        try:
            case.run(distorted, Replay(_distorted(reference)))
        except CheckError:
            return None
        finally:
            FORGIVING.reset(token)
        return script if distorted.sent == student.sent else None

    @cached_property
    def opening(self) -> tuple[bytes, ...]:
        """The requests before a last run of plain reads. Cases that open alike share one run."""
        count = len(self.requests)
        while count > 1 and _only_reads(self.requests[count - 1], self.replies[count - 1]):
            count -= 1
        return tuple(self.requests[:count])

    def judge(self, case: Case, replies: list[bytes], link: Link) -> Verdict | None:
        """None if the case must run again, because it asked for something else."""
        if link.callables >= self.callables and self._must_pass(replies):
            return PASSED
        try:
            return case.run(_Prefetched(self, replies, link), Replay(self.reference))
        except _OffScript:
            return None

    def _must_pass(self, replies: list[bytes]) -> bool:
        if replies == self.replies:
            return True  # a check sees nothing but replies, and it has passed these very bytes
        if (models := self.sealed()) is None:
            return False
        with suppress(wire.Malformed), np.errstate(all="ignore"):
            for data, known, model in zip(replies, self.replies, models, strict=True):
                if data != known:
                    reply = wire.read_reply(data, lambda handle: handle)
                    if (
                        type(reply) is not wire.Returned
                        or reply.changed
                        or not satisfies(reply.value, model, self.reference.names)
                    ):
                        return False
            return True
        return False


def _only_reads(request: bytes, reply: bytes) -> bool:
    """A reply that names an object would change the numbers that later ones get."""
    named: list[wire.Handle] = []
    wire.read_reply(reply, named.append)
    return not named and wire.read_request(request, lambda handle: None).op == "get"


class _Sealing(Replay):
    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self.values: list[object] = []

    def handed_over(self, value: object) -> object:
        self.values.append(seal(value))
        return self.values[-1]


def _sealed(case: Case, student: Recording, reference: Recording) -> list[object] | None:
    link = _Sealing(student)
    with suppress(Touched, CheckError):
        if case.run(link, Replay(reference)).passed and len(link.values) == len(student.replies):
            return link.values
    return None


def ask_ahead(link: Link, scripts: Mapping[Case, Script]) -> Replies:
    """Each case's replies, or nothing if they could not all be had."""
    requests, places = _merged(tuple(scripts.values()))
    replies = link.exchange_all(requests) if requests else None
    if replies is None:
        return {}
    return {
        case: (script, replies[places[script][0]] + replies[places[script][1]])
        for case, script in scripts.items()
    }


@lru_cache(maxsize=256)  # most submissions are sent the same two lists
def _merged(scripts: tuple[Script, ...]) -> tuple[list[bytes], dict[Script, tuple[slice, slice]]]:
    """The requests to send, and where each script's opening and its rest are among them."""
    alike: dict[tuple[bytes, ...], list[Script]] = {}
    for script in scripts:
        alike.setdefault(script.opening, []).append(script)
    requests: list[bytes] = []
    places = {}
    for opening, group in alike.items():
        shared = slice(len(requests), len(requests) + len(opening))
        requests += opening
        for script in group:
            start = len(requests)
            requests += script.requests[len(opening) :]
            places[script] = shared, slice(start, len(requests))
    return requests, places


class _Prefetched(Link):
    def __init__(self, script: Script, replies: list[bytes], link: Link) -> None:
        self.callables, self.limits = link.callables, link.limits
        self._exchanges = zip(script.requests, replies, strict=True)
        self._link = link

    def exchange(self, request: bytes) -> bytes:
        scripted, reply = next(self._exchanges, (None, b""))
        if request != scripted:
            raise _OffScript
        return reply

    def cpu_seconds(self) -> float:
        raise _OffScript

    def halt(self, stopped: Stopped) -> Stopped:
        raise _OffScript

    def why_undefined(self, name: str) -> tuple[str, Place | None] | None:
        return self._link.why_undefined(name)


def _distorted(recording: Recording) -> Recording:
    def distort(value: Any) -> Any:
        if isinstance(value, list):
            return [distort(item) for item in value]
        if isinstance(value, dict):
            return {key: distort(item) for key, item in value.items()}
        if isinstance(value, str):
            return f"{value}?"
        if isinstance(value, np.ndarray | int | float):
            return np.logical_not(value)[()] if np.asarray(value).dtype == bool else value * 2 + 1
        return value

    def reply(data: bytes) -> bytes:
        message = wire.read_reply(data, lambda handle: handle)
        if not isinstance(message, wire.Returned) or message.value is None:
            return data
        value = distort(message.value)
        return wire.encode(wire.pack_result(value, lambda handle: handle, np.inf, message.changed))

    return replace(recording, replies=list(map(reply, recording.replies)))
