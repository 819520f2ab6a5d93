"""Find the line: if a small edit there makes the public cases pass, the fault can be mended there.

The sandbox makes the edits. It is told no expected value, and each verdict is made here.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..checks.exercise import Exercise, judge_replies
from ..results import Hint, Outcome, Place
from ..sandbox import wire
from ..sandbox.link import garbled
from ..sandbox.supervisor import Sandbox
from ..source.slips import Slip
from .trials import Trial, attempt
from .wording import capital, quoted

WORK = 900_000  # for one question, in the units of `Workshop`
_STEP = 30_000  # asked for at a time, so that an early find ends the search
_PER_CASE = 1_500  # for running a whole case
_FEWEST_MENDED = 2  # one case alone may be mended by chance
# Any other edit may mend a part by luck, such as the cases in which two sizes are equal.
_DISTINCT = {
    *(Slip.DIVISION, Slip.EMPTY_SLICE, Slip.OVERWRITES, Slip.START_VALUE, Slip.DTYPE),
    *(Slip.INDENTATION, Slip.NOT_STORED, Slip.NO_RETURN, Slip.ARGUMENT, Slip.FIXED_NUMBER),
}
_ABSENT = re.compile(r"The object has no attribute `(\w+)`")


class Find(NamedTuple):
    hint: Hint
    mended: int
    is_whole: bool


class LineSearch:
    def __init__(
        self,
        exercise: Exercise,
        trials: Sequence[Trial],
        sandbox: Sandbox,
        sharing: Sequence[tuple[Exercise, Trial]],
    ) -> None:
        """`sharing` holds other questions' cases on the same code, which must go on passing."""
        self._exercise, self._sandbox = exercise, sandbox
        failing = [trial for trial in trials if not trial.verdict.passed]
        self._passing = [(exercise, trial) for trial in trials if trial.verdict.passed]
        self._sharing = sharing
        # Later failures may be of a second mistake, so the smallest is sought among those alike.
        alike = [trial for trial in failing if _kind(trial) == _kind(failing[0])]
        self._target = min(alike, key=lambda trial: sum(map(len, trial.requests)))
        self._failing = [self._target, *(t for t in failing if t is not self._target)]
        self._work = 0

    def run(self, spared: frozenset[str]) -> Find | None:
        best = None
        for number in self._candidates(spared):
            patched = self._ask(wire.Patch(number))
            mended = self._mended()
            is_whole = mended == len(self._failing)
            if is_whole or mended >= max(_FEWEST_MENDED, best.mended + 1 if best else 0):
                hint = self._hint(patched, is_whole)
                best = Find(hint, mended, is_whole) if hint else best
            if best and best.is_whole:
                break
        return best

    def _candidates(self, spared: frozenset[str]) -> Iterator[int]:
        """The edits under which the smallest failing case gets past where it failed."""
        target, detail = self._target, self._target.verdict.detail
        assert detail
        wanted = _ABSENT.match(detail.reason)
        order = wire.Inspect(
            target.requests, self._twin(), spared, wanted[1] if wanted else "", detail.place
        )
        screened, judged = self._ask(order), dict[tuple[bytes, ...], bool]()
        while isinstance(screened, wire.Screened) and screened.next is not None:
            if self._work >= WORK:
                return
            screened = self._ask(wire.Screen(screened.next, _STEP))
            if not isinstance(screened, wire.Screened):
                return
            self._work += max(screened.work, _STEP // 2)
            for number, replies in screened.promising:
                if (key := tuple(replies)) not in judged:
                    judged[key] = self._gets_further(replies)
                if judged[key] and self._work < WORK:
                    yield number

    def _twin(self) -> list[bytes]:
        """The passing case that is most like the failing one."""
        steps = len(self._target.requests)
        passing = [trial.requests for _, trial in self._passing]
        return min(passing, key=lambda requests: abs(len(requests) - steps), default=[])

    def _gets_further(self, replies: list[bytes]) -> bool:
        target = self._target
        recording = self._exercise.recording(target.case)
        verdict = judge_replies(target.case, recording, target.requests, replies, self._sandbox)
        return verdict is None or verdict.passed

    def _mended(self) -> int:
        """How many failing cases now pass; none, if the edit breaks any other."""
        if not self._passes(self._exercise, self._target):
            return 0
        if not all(self._passes(*each) for each in self._passing):
            return 0
        mended = 1 + sum(self._passes(self._exercise, trial) for trial in self._failing[1:])
        return mended if all(self._passes(*each) for each in self._sharing) else 0

    def _passes(self, exercise: Exercise, trial: Trial) -> bool:
        self._work += _PER_CASE
        verdict = attempt(exercise, trial.case, self._sandbox).verdict
        if verdict.ran_away:  # the sandbox has been stopped, and its edits are gone
            self._work = WORK
        return verdict.passed

    def _ask(self, order: wire.ForSandbox) -> object:
        self._sandbox.begin()
        try:
            return wire.read_reply(self._sandbox.exchange(wire.encode(order)))
        except wire.Malformed:
            raise self._sandbox.halt(garbled()) from None

    def _hint(self, patched: object, is_whole: bool) -> Hint | None:
        if not isinstance(patched, wire.Patched):
            return None
        found = (self._sandbox.place(patched.origin, line) for line in patched.lines[:4])
        places: list[Place] = [place for place in found if place]
        if not places:
            return None
        text, title = capital(quoted(places[0])), capital(patched.slip.value)
        if is_whole:
            text += f" is where it goes wrong: {patched.slip.value}."
        elif patched.slip in _DISTINCT:
            text += f" holds one of the mistakes: {patched.slip.value}."
        else:
            text += " needs a close look: one small change there mends some of the failing checks."
            title = "A line that mends it in part"
        if others := [str(place.line) for place in places[1:]]:
            text += f" The same goes for line{'s' if others[1:] else ''} {' and '.join(others)}."
        return Hint("line", title, text)


def _kind(trial: Trial) -> object:
    verdict = trial.verdict
    crashed = verdict.detail.place if verdict.detail and verdict.outcome is Outcome.RAISED else None
    return verdict.member, crashed
