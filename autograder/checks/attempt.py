"""One namespace's attempt at one question, and what it earns."""

from collections.abc import Iterable, Sequence

from ..results import DIGITS, HARMLESS, CheckResult, Hint, Outcome, QuestionResult
from ..sandbox.link import Link
from .case import PASSED, Case, Check, Verdict
from .diagnosis import diagnose, known_mistake, likely
from .exercise import Exercise, Fetched

MAX_RUNAWAYS = 2  # of one question's checks
_NOT_RUN = Verdict(Outcome.NOT_RUN)


class Attempt:
    def __init__(self, exercise: Exercise, max_runaways: int = MAX_RUNAWAYS) -> None:
        self._max_runaways = max_runaways
        self.exercise = exercise
        self.question = exercise.question
        self.verdicts: dict[Case, Verdict] = {}  # on the student's own code alone
        self.rescued: set[Case] = set()  # those that passed only in a retry
        self.retried_with: set[str] = set()
        self.retried: dict[Case, Verdict] = {}  # failures in a retry, unlike those without it
        self.runaways = 0

    def run(self, link: Link, cases: Iterable[Case], fetched: Fetched | None = None) -> "Attempt":
        """Run those of `cases` that have not run yet."""
        pending = [case for case in cases if case not in self.verdicts]
        verdicts = self.exercise.run(pending, link, fetched)
        for case in pending:
            if self.runaways < self._max_runaways:
                verdict = self.verdicts[case] = next(verdicts)
                self.runaways += verdict.ran_away
        return self

    @property
    def passed(self) -> bool:
        """Whether the student's own code has passed all that it has been through."""
        return all(verdict.passed for verdict in self.verdicts.values())

    @property
    def faults(self) -> list[Verdict]:
        """The failures that are this answer's own, and that could break a later one."""
        own = (verdict for case, verdict in self.verdicts.items() if case not in self.rescued)
        return [verdict for verdict in own if verdict.outcome not in HARMLESS]

    @property
    def unpassed(self) -> list[Case]:
        """The cases that have failed, or have not run."""
        return [case for case in self.exercise.cases if not self._verdict(case).passed]

    @property
    def earned(self) -> float:
        return _total(map(self._share, self.exercise.checks))

    def hint(self) -> Hint | None:
        return None if self.passed else diagnose(self.verdicts, self.exercise.mistakes())

    def known_hint(self) -> Hint | None:
        """In the course's own words alone."""
        return known_mistake(self.verdicts, self.exercise.mistakes())

    def likely_hint(self) -> Hint | None:
        return likely(self.verdicts, self.exercise.mistakes())

    def result(self, hint: Hint | None, fix_first: Sequence["Attempt"] = ()) -> QuestionResult:
        shares = {check: self._share(check) for check in self.exercise.checks}
        return QuestionResult(
            self.question.id,
            self.question.points,
            _total(shares.values()),
            tuple(self._check_result(check, *share) for check, share in shares.items()),
            hint,
            tuple(other.question.id for other in fix_first),
            tuple(sorted(self.retried_with)),
        )

    def _verdict(self, case: Case) -> Verdict:
        if case in self.rescued:
            return PASSED
        return self.retried.get(case) or self.verdicts.get(case, _NOT_RUN)

    def _share(self, check: Check) -> tuple[float, Verdict]:
        """What it earns, and its first failure if there is one."""
        cases = self.exercise.checks[check]
        failures = [v for v in map(self._verdict, cases) if v.outcome is not Outcome.PASSED]
        earned = self.exercise.points[check] * (len(cases) - len(failures)) / len(cases)
        return earned, failures[0] if failures else PASSED

    def _check_result(self, check: Check, earned: float, shown: Verdict) -> CheckResult:
        points = round(self.exercise.points[check], DIGITS), round(earned, DIGITS)
        return CheckResult(check.title, check.hidden, *points, shown.outcome, shown.detail)


def _total(shares: Iterable[tuple[float, Verdict]]) -> float:
    return round(sum(earned for earned, _ in shares), DIGITS)
