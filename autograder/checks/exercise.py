"""A question with its cases, and the one way to run them.

A case starts from the state that the notebook's cells left, asks its requests in order, and gets
its verdict from the replies. Sending requests ahead only fetches those replies early.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from ..course.model import Question
from ..results import Outcome, Place
from ..sandbox.link import Link, Stopped
from .case import PASSED, Case, Check, Verdict
from .diagnosis import KnownMistake
from .recording import Recording, Replay, Transcript

Fetched = Mapping[Recording, list[bytes]]


@dataclass(frozen=True)
class Exercise:
    question: Question
    cases: Sequence[Case]  # the public ones first
    recording: Callable[[Case], Recording]
    mistakes: Callable[[], Sequence[KnownMistake]]

    def run(
        self, cases: Sequence[Case], link: Link, fetched: Fetched | None = None
    ) -> Iterator[Verdict]:
        """Public cases must come first. Their replies are fetched ahead, unless that is done."""
        for hidden, group in groupby(cases, lambda case: case.check.hidden):
            recordings = {case: self.recording(case) for case in group}
            link.prepare(self.asked, hidden)
            replies = fetch_ahead(link, recordings.values()) if fetched is None else fetched
            for case, recording in recordings.items():
                verdict = None
                if recording in replies:
                    verdict = _judge(case, recording, replies[recording], link)
                yield verdict or run_step_by_step(case, recording, link)

    @cached_property
    def public(self) -> list[Case]:
        return [case for case in self.cases if not case.check.hidden]

    @cached_property
    def hidden(self) -> list[Case]:
        return [case for case in self.cases if case.check.hidden]

    @cached_property
    def checks(self) -> dict[Check, list[Case]]:
        grouped: dict[Check, list[Case]] = {}
        for case in self.cases:
            grouped.setdefault(case.check, []).append(case)
        return grouped

    @cached_property
    def points(self) -> dict[Check, float]:
        shares = sum(check.share for check in self.checks) or 1
        return {check: self.question.points * check.share / shares for check in self.checks}

    @cached_property
    def roots(self) -> set[str]:
        """The student's globals, and each `.attribute`, that its checks ask for."""
        return set(self.question.names).union(*(self.recording(c).names for c in self.cases))

    @cached_property
    def asked(self) -> frozenset[str]:
        """The globals among `roots`."""
        return frozenset(self.question.names).union(
            *(self.recording(c).globals for c in self.cases)
        )


def asked_by(exercises: Iterable[Exercise]) -> set[str]:
    return set[str]().union(*(exercise.asked for exercise in exercises))


def run_step_by_step(case: Case, recording: Recording, link: Link) -> Verdict:
    verdict = case.run(link, Replay(recording.reference))
    # Time is the case's own. But an earlier case may have left the process full, or dying.
    if verdict.ran_away and verdict.outcome is not Outcome.TIME_LIMIT and link.restart_if_used():
        return case.run(link, Replay(recording.reference))
    return verdict


def fetch_ahead(link: Link, recordings: Iterable[Recording]) -> Fetched:
    """The replies to those that may be sent ahead, as far as that goes without meeting a limit."""
    alike: dict[tuple[bytes, ...], list[Recording]] = {}  # the same requests get the same replies
    for recording in recordings:
        if recording.student:
            alike.setdefault(tuple(recording.student.requests), []).append(recording)
    answered = zip(alike.values(), link.exchange_all(list(alike)) if alike else (), strict=False)
    return {recording: replies for group, replies in answered for recording in group}


def _judge(case: Case, recording: Recording, replies: list[bytes], link: Link) -> Verdict | None:
    """None if the case asks for something else of this student."""
    script = recording.student
    assert script
    if replies == script.replies and link.callables >= script.callables:
        return PASSED  # a check sees nothing but replies, and it has passed these very bytes
    return judge_replies(case, recording, script.requests, replies, link)


def judge_replies(
    case: Case, recording: Recording, requests: list[bytes], replies: list[bytes], link: Link
) -> Verdict | None:
    """None if the case goes on to ask for more than `requests`, or for something else."""
    try:
        fetched = Transcript(link.callables, requests, replies)
        return case.run(_FetchedReplies(fetched, link), Replay(recording.reference))
    except _OffScript:
        return None


class _OffScript(BaseException):
    """Not an `Exception`, which a case would report as the student's failure."""


class _FetchedReplies(Replay):
    def __init__(self, transcript: Transcript, source: Link) -> None:
        super().__init__(transcript)
        self._source = source

    def why_undefined(self, name: str) -> tuple[str, Place | None] | None:
        return self._source.why_undefined(name)

    def last_set(self, name: str) -> Place | None:
        return self._source.last_set(name)

    def halt(self, stopped: Stopped) -> Stopped:
        raise _OffScript

    def _unforeseen(self) -> BaseException:
        return _OffScript()
