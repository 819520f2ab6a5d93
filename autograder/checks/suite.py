"""An assignment's checks, ready to run, and one namespace's attempt at one question."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..course.model import Question
from ..results import DIGITS, CheckResult, Hint, Outcome, QuestionResult
from ..sandbox.link import Link
from .case import PASSED, Case, Check, Verdict
from .diagnosis import Known, diagnose
from .recording import Recording, Replay
from .script import Replies, Script, ask_ahead

# All count alike, since which limit runaway code meets first can be a matter of chance.
_RUNAWAY = {
    *(Outcome.TIME_LIMIT, Outcome.MEMORY_LIMIT, Outcome.SCRATCH_LIMIT),
    *(Outcome.SIZE_LIMIT, Outcome.CRASHED),
}
MAX_RUNAWAYS = 2
_HARMLESS = (Outcome.PASSED, Outcome.TOO_SLOW)  # code that is only slow breaks no later answer
_NOT_RUN = Verdict(Outcome.NOT_RUN)


def _ran_away(verdict: Verdict) -> bool:
    return not verdict.passed and verdict.outcome in _RUNAWAY


def run_alone(case: Case, link: Link, recording: Recording, pace: float | None = None) -> Verdict:
    """Run a case a request at a time, against the reference's `recording`."""
    link.topic = case.check.question
    verdict = case.run(link, Replay(recording, pace))
    # Another question's code may have used up the memory, or have left the process dying.
    if _ran_away(verdict) and link.restart_if_shared():
        return run_alone(case, link, recording, pace)
    return verdict


@dataclass(frozen=True)
class Exercise:
    """An automatic question with its cases, the public ones first."""

    question: Question
    cases: Sequence[Case]
    recording: Callable[[Case], Recording]
    known: Callable[[], Sequence[Known]]
    pace: float | None = None  # see `Replay`
    script: Callable[[Case], Script | None] = lambda case: None

    def run(self, case: Case, link: Link) -> Verdict:
        return run_alone(case, link, self.recording(case), self.pace)

    def scripts(self, cases: Iterable[Case]) -> dict[Case, Script]:
        return {case: script for case in cases if (script := self.script(case))}

    def run_all(
        self, cases: Sequence[Case], link: Link, ahead: Replies | None = None
    ) -> Iterator[Verdict]:
        """`ahead` holds the replies to these cases' scripts, if those were sent already."""
        link.topic = self.question.id
        ahead = ask_ahead(link, self.scripts(cases)) if ahead is None else ahead
        for case in cases:
            verdict = None
            if case in ahead:
                script, replies = ahead[case]
                verdict = script.judge(case, replies, link)
            yield verdict or self.run(case, link)

    def is_among(self, used: set[str] | None) -> bool:
        return used is None or not used.isdisjoint(self.question.names)

    @cached_property
    def public(self) -> list[Case]:
        return [case for case in self.cases if not case.check.hidden]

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
    def perfect(self) -> tuple[CheckResult, ...]:
        """The results of most answers, so they are made once."""
        return Attempt(self, dict.fromkeys(self.cases, PASSED))._check_results()

    @cached_property
    def roots(self) -> set[str]:
        """The student's names that its checks ask for."""
        return set(self.question.names).union(*(self.recording(c).names for c in self.cases))


class Attempt:
    def __init__(self, exercise: Exercise, verdicts: Mapping[Case, Verdict] = {}) -> None:
        self.exercise = exercise
        self.verdicts = dict(verdicts)

    def run(self, link: Link, cases: Iterable[Case], ahead: Replies | None = None) -> "Attempt":
        """Run those of `cases` that have not run yet."""
        runaways = sum(map(_ran_away, self.verdicts.values()))
        pending = [case for case in cases if case not in self.verdicts]
        verdicts = self.exercise.run_all(pending, link, ahead)
        for case in pending:
            if runaways < MAX_RUNAWAYS:
                verdict = self.verdicts[case] = next(verdicts)
                runaways += _ran_away(verdict)
        return self

    @property
    def faulty(self) -> bool:
        return any(verdict.outcome not in _HARMLESS for verdict in self.verdicts.values())

    @property
    def passed(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts.values())

    @property
    def unpassed(self) -> list[Case]:
        """The cases that have failed, or have not run."""
        return [c for c in self.exercise.cases if not self.verdicts.get(c, _NOT_RUN).passed]

    @property
    def earned(self) -> float:
        if self._perfect:
            return self.exercise.question.points
        return round(sum(map(self._earned, self.exercise.checks)), DIGITS)

    def could_break(self, used: set[str] | None) -> bool:
        """Whether code that uses `used` runs into what failed here, and not just the same class."""
        return self.exercise.is_among(used) and any(
            used is None or used >= {n for n in self.exercise.recording(case).names if n[0] == "."}
            for case, verdict in self.verdicts.items()
            if verdict.outcome not in _HARMLESS
        )

    def hint(self) -> Hint | None:
        return None if self.passed else diagnose(self.verdicts, self.exercise.known())

    def result(
        self, hint: Hint | None, fix_first: Sequence[str] = (), retried_with: Iterable[str] = ()
    ) -> QuestionResult:
        question = self.exercise.question
        checks = self.exercise.perfect if self._perfect else self._check_results()
        notes = hint, tuple(fix_first), tuple(sorted(retried_with))
        return QuestionResult(question.id, question.points, self.earned, checks, *notes)

    @property
    def _perfect(self) -> bool:
        return (
            bool(self.verdicts) and len(self.verdicts) == len(self.exercise.cases) and self.passed
        )

    def _check_results(self) -> tuple[CheckResult, ...]:
        return tuple(map(self._check_result, self.exercise.checks))

    def _verdicts_of(self, check: Check) -> list[Verdict]:
        return [self.verdicts.get(case, _NOT_RUN) for case in self.exercise.checks[check]]

    def _earned(self, check: Check) -> float:
        passes = [verdict.passed for verdict in self._verdicts_of(check)]
        return self.exercise.points[check] * sum(passes) / len(passes)

    def _check_result(self, check: Check) -> CheckResult:
        verdicts = self._verdicts_of(check)
        shown = next((verdict for verdict in verdicts if not verdict.passed), verdicts[0])
        points = round(self.exercise.points[check], DIGITS), round(self._earned(check), DIGITS)
        return CheckResult(check.title, check.hidden, *points, shown.outcome, shown.detail)


def run_together(link: Link, plan: Mapping[Attempt, Sequence[Case]]) -> None:
    """Run several questions' cases, sending all of their scripts in one message."""
    link.topic = "several"
    scripts = [attempt.exercise.scripts(cases) for attempt, cases in plan.items()]
    ahead = ask_ahead(link, {case: script for some in scripts for case, script in some.items()})
    for attempt, cases in plan.items():
        attempt.run(link, cases, ahead)


def check_publicly(
    exercises: Sequence[Exercise], link: Link, wanted: Iterable[str] | None = None
) -> list[QuestionResult]:
    """The self-check: the public checks of the `wanted` questions, or of all."""
    attempts = {exercise.question.id: Attempt(exercise) for exercise in exercises}

    def attempt(question_id: str) -> Attempt:
        return attempts[question_id].run(link, attempts[question_id].exercise.public)

    results = []
    for question_id in wanted or attempts:
        mine = attempt(question_id)
        earlier = [] if mine.passed else exercises[: list(attempts).index(question_id)]
        used = link.uses(mine.exercise.roots) if earlier else None
        suspects = [each.question.id for each in earlier if each.is_among(used)]
        fix_first = [other for other in suspects if attempt(other).could_break(used)]
        # An earlier bug can imitate a mistake here, so it gets no hint until that is mended.
        results.append(mine.result(None if fix_first else mine.hint(), fix_first))
    return results
