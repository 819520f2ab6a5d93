"""Public cases, run one request at a time, so that what each asked can be asked again."""

from collections.abc import Sequence
from typing import NamedTuple

from ..checks.case import Case, Verdict
from ..checks.exercise import Exercise
from ..checks.recording import Replay
from ..results import Place
from ..sandbox.link import Link, Stopped


class Trial(NamedTuple):
    case: Case
    verdict: Verdict
    requests: list[bytes]


class _Noting(Link):
    def __init__(self, link: Link) -> None:
        self.requests: list[bytes] = []
        self._link = link

    def begin(self) -> None:
        self._link.begin()
        self.callables, self.limits = self._link.callables, self._link.limits

    def exchange(self, request: bytes) -> bytes:
        self.requests.append(request)
        self._link.call_back = self.call_back
        return self._link.exchange(request)

    def cpu_seconds(self) -> float:
        return self._link.cpu_seconds()

    def halt(self, stopped: Stopped) -> Stopped:
        return self._link.halt(stopped)

    def why_undefined(self, name: str) -> tuple[str, Place | None] | None:
        return self._link.why_undefined(name)


def attempt(exercise: Exercise, case: Case, link: Link) -> Trial:
    noting = _Noting(link)
    return Trial(
        case, case.run(noting, Replay(exercise.recording(case).reference)), noting.requests
    )


def untimed(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.check.timed is None]
