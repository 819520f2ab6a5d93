"""One mistake costs points once: retry a question with the reference for what failed earlier.

Nothing but outcomes is shown of a retry, since the student's code can read that reference.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, suppress

from ..checks.attempt import Attempt
from ..checks.blame import culprits
from ..checks.case import Case, Verdict
from ..course.assignment import Assignment
from ..results import Outcome
from ..sandbox.supervisor import RetryStopped, Sandbox
from ..sandbox.wire import Retry


class Retrier:
    """Credits `attempt` with the cases that only an `earlier` failure kept it from passing."""

    def __init__(
        self, attempt: Attempt, earlier: Sequence[Attempt], sandbox: Sandbox, assignment: Assignment
    ) -> None:
        self._attempt = attempt
        self._earlier = earlier
        self._sandbox = sandbox
        self._master, self._layout = assignment.master, assignment.layout
        self._graded = frozenset(attempt.question.names)
        self._used = sandbox.uses(attempt.exercise.roots, broadly=True)
        if self._used is not None and self._layout.is_seeded:
            # An earlier answer that draws too many numbers, or too few, moves all later draws.
            self._used.update(*(each.binds for each in self._layout.behind(attempt.question.id)))
        self.last: Attempt | None = None  # as the latest retry left the question
        self._replaced = frozenset[str]()
        # An answer that this question grades is never replaced. Its crashes are stepped over.
        self._crashing = frozenset(
            verdict.member or "__init__"
            for other in culprits(earlier, self._used)
            for verdict in other.faults
            if verdict.outcome is Outcome.RAISED and self._shares_an_answer(other)
        )

    def run(self) -> None:
        relied_on = self._names(culprits(self._earlier, self._used))
        if not relied_on and not self._crashing:
            return
        # The reference's definitions may call answers that the student's own do not.
        reach = self._sandbox.uses(self._master.uses(frozenset(self._attempt.exercise.roots)))
        replaced = relied_on | self._names(culprits(self._earlier, reach))
        self._try(replaced)
        if self._attempt.unpassed and len(replaced) > 1:
            fewer = replaced - self._names(self._made_up_for())
            if fewer and fewer != replaced:
                self._try(fewer)
        if self._attempt.rescued or self._attempt.retried:
            self._attempt.retried_with = set(relied_on)

    def retrying(self, sandbox: Sandbox) -> AbstractContextManager[None]:
        """Set `sandbox` up as for the retry that `last` comes from."""
        return sandbox.retrying(self._order(self._replaced), self._graded)

    def _order(self, replaced: frozenset[str]) -> Retry:
        master, layout, asked = self._master, self._layout, self._attempt.exercise.asked
        if not layout.reaches_values(asked | replaced):
            return Retry(asked, replaced, master.definitions_by_module(replaced), self._crashing)
        in_files = frozenset(n for file in master.answer_files for n in file.names & replaced)
        answers = {
            other.question.id: layout.source_of(other.question.id)
            for other in self._earlier
            if other.faults
            and (replaced - in_files).intersection(other.question.names)
            and not layout.gives_away(other.question.id, self._attempt.question.id)
        }
        sources = master.definitions_by_module(in_files)
        return Retry(asked, in_files, sources, frozenset(), from_the_top=True, answers=answers)

    def _shares_an_answer(self, other: Attempt) -> bool:
        return bool(self._layout.shared(other.question.id, self._attempt.question.id))

    def _names(self, attempts: Iterable[Attempt]) -> frozenset[str]:
        own = self._attempt.question.id
        return frozenset(
            name
            for other in attempts
            for name in set(other.question.names) - self._layout.shared(other.question.id, own)
        )

    def _made_up_for(self) -> Iterable[Attempt]:
        """Failed answers that a right one was written to fit, and would not work without."""
        for position, other in enumerate(self._earlier):
            before = self._earlier[:position]
            if other.verdicts and other.passed and any(each.faults for each in before):
                yield from culprits(before, self._sandbox.uses(other.exercise.roots))

    def _try(self, replaced: frozenset[str]) -> None:
        verdicts = self._verdicts(self._attempt.unpassed, replaced)
        for case, verdict in verdicts.items():
            if verdict.passed and self._speed_is_own(case, replaced):
                self._attempt.rescued.add(case)
        if self.last is None:
            self._note_failures(verdicts, replaced)

    def _note_failures(self, verdicts: dict[Case, Verdict], replaced: frozenset[str]) -> None:
        """What still fails is what costs the points, and it may look quite unlike the first run."""
        attempt = self._attempt
        self.last, self._replaced = Attempt(attempt.exercise), replaced
        passed = {case: own for case, own in attempt.verdicts.items() if own.passed}
        both = passed | verdicts
        self.last.verdicts = {case: both[case] for case in attempt.exercise.cases if case in both}
        for case, verdict in verdicts.items():
            own = attempt.verdicts.get(case)
            differs = own is None or own.evidence != verdict.evidence
            if replaced and differs and not verdict.passed:
                attempt.retried[case] = Verdict(verdict.outcome)

    def _verdicts(
        self, cases: Sequence[Case], replaced: frozenset[str], also_graded: Collection[str] = ()
    ) -> dict[Case, Verdict]:
        order, again = self._order(replaced), Attempt(self._attempt.exercise)
        with suppress(RetryStopped), self._sandbox.retrying(order, {*self._graded, *also_graded}):
            again.run(self._sandbox, cases)
        return again.verdicts

    def _speed_is_own(self, case: Case, replaced: frozenset[str]) -> bool:
        timed = replaced & (case.check.timed or frozenset())
        if not timed:
            return True
        if replaced == timed:
            verdict = self._attempt.run(self._sandbox, [case]).verdicts.get(case)
        else:
            verdict = self._verdicts([case], replaced - timed, also_graded=timed).get(case)
        if verdict is None or not verdict.in_time:
            return False
        # Wrong code may be quick only because it is wrong. That must never be worth its cost.
        wrong = [a for a in self._earlier if not timed.isdisjoint(a.question.names)]
        lost = sum(a.question.points - a.earned for a in wrong)
        return verdict.passed or lost >= self._attempt.question.points
