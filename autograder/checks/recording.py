"""Run a case once with the reference on both sides, and keep what was asked and answered."""

from contextlib import suppress

from msgspec import Struct

from ..sandbox import wire
from ..sandbox.link import Link
from .case import Case
from .failure import CheckError
from .standins import Looked

_CALLED_BACK = (wire.FUNCTION, wire.ITERATOR)


class Transcript(Struct, array_like=True):
    callables: frozenset[str]
    requests: list[bytes] = []  # left out of a handout, where inputs may differ in their last bit
    replies: list[bytes] = []
    clock: list[float] = []
    calls: dict[int, list[bytes]] = {}  # to the check's own functions, by the request's number
    objects: frozenset[str] | None = None  # see `Conversation`


class Recording(Struct, array_like=True, eq=False):
    names: set[str]  # the student's globals, and each `.attribute`, that the case asks for
    reference: Transcript
    student: Transcript | None = None  # kept only if its requests may be sent ahead

    @property
    def globals(self) -> set[str]:
        return {name for name in self.names if not name.startswith(".")}


class Replay(Link):
    def __init__(self, transcript: Transcript, *, hides_values: bool = False) -> None:
        self.callables = transcript.callables
        self.objects = transcript.objects
        self.hides_values = hides_values
        self.answered = 0
        self._transcript = transcript
        self._clock = iter(transcript.clock)

    def exchange(self, request: bytes) -> bytes:
        requests, replies = self._transcript.requests, self._transcript.replies
        if self.answered == len(replies) or (requests and request != requests[self.answered]):
            raise self._unforeseen()
        for calling in self._transcript.calls.get(self.answered, ()):
            assert self.call_back
            self.call_back(calling)  # a check may count or note the calls
        self.answered += 1
        return replies[self.answered - 1]

    def cpu_seconds(self) -> float:
        return next(self._clock)

    def _unforeseen(self) -> BaseException:
        return CheckError(
            "what it asks of `reference` changed between runs; "
            "that may depend on `rng` and its parameters, never on the student's results"
        )


class _Recorder(Link):
    def __init__(self, link: Link) -> None:
        self._link = link
        self.callables = link.callables
        self.transcript = Transcript(link.callables)

    def exchange(self, request: bytes) -> bytes:
        self.transcript.requests.append(request)
        self._link.call_back = self._note_call
        self.transcript.replies.append(self._link.exchange(request))
        return self.transcript.replies[-1]

    def _note_call(self, calling: bytes) -> bytes:
        assert self.call_back
        self.transcript.calls.setdefault(len(self.transcript.replies), []).append(calling)
        return self.call_back(calling)

    def cpu_seconds(self) -> float:
        self.transcript.clock.append(self._link.cpu_seconds())
        return self.transcript.clock[-1]


def record(case: Case, as_student: Link, as_reference: Link) -> Recording:
    student, reference = _Recorder(as_student), _Recorder(as_reference)
    verdict = case.run(student, reference)
    if verdict.detail:
        why = f"{verdict.detail.call}: {verdict.unforeseen or verdict.detail.reason}"
        raise CheckError(f"{case.check.where}: the reference fails {case.id}. {why}")
    student.transcript.callables &= verdict.names
    reference.transcript.objects = frozenset(verdict.objects)
    ahead = _asks_without_looking(case, student.transcript, reference.transcript)
    return Recording(verdict.names, reference.transcript, student.transcript if ahead else None)


def _asks_without_looking(case: Case, student: Transcript, reference: Transcript) -> bool:
    """Whether the case makes all of its requests when every reply's value is hidden from it.

    If so, they hold nothing of a right answer, and a sandbox may see them all at once.
    """
    if student.clock:  # a timed call is measured alone
        return False
    if any(kind.encode() in request for request in student.requests for kind in _CALLED_BACK):
        return False  # this student's code may call it, even if the reference does not
    blind = Replay(student, hides_values=True)
    with suppress(Looked, CheckError):
        case.run(blind, Replay(reference, hides_values=True))
    return blind.answered == len(student.replies) > 0
