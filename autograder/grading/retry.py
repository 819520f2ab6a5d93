"""One mistake costs points once: retry a question with the reference for what failed earlier."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..checks.case import Case
from ..checks.suite import Attempt
from ..course.master import Master
from ..sandbox.supervisor import Sandbox


class Retries:
    """The throwaway sandboxes of one submission. Only pass or fail leaves them."""

    def __init__(self, own: Sandbox, master: Master) -> None:
        self._own = own
        self._master = master
        self._sandbox: Sandbox | None = None

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()

    def passes(
        self, own: Attempt, replaced: frozenset[str], failed: Sequence[Attempt]
    ) -> set[Case]:
        """Which of the cases that `own` has not passed do pass with the reference's `replaced`."""
        verdicts = Attempt(own.exercise).run(self._with(replaced), own.unpassed).verdicts
        return {
            case
            for case, verdict in verdicts.items()
            if verdict.passed and self._own_speed_holds(own, case, replaced, failed)
        }

    def _own_speed_holds(
        self, own: Attempt, case: Case, replaced: frozenset[str], failed: Sequence[Attempt]
    ) -> bool:
        timed = replaced & (case.check.timed or frozenset())
        if not timed:
            return True
        if replaced == timed:
            verdict = own.run(self._own, [case]).verdicts.get(case)
        else:
            verdict = own.exercise.run(case, self._with(replaced - timed))
        if verdict is None or not verdict.in_time:
            return False
        # Wrong code may be quick only because it is wrong. That must never be worth its cost.
        culprits = [a for a in failed if not timed.isdisjoint(a.exercise.question.names)]
        lost = sum(a.exercise.question.points - a.earned for a in culprits)
        return verdict.passed or lost >= own.exercise.question.points

    def _with(self, replaced: frozenset[str]) -> Sandbox:
        if self._sandbox is None or self._sandbox.boot.replaced != replaced:
            self.close()
            source = self._master.definitions(replaced)
            self._sandbox = self._own.sibling(
                replace(self._own.boot, replaced=replaced, replacements=source)
            )
        return self._sandbox
