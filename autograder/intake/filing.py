"""Say under which student each attempt is filed. Imports rosters and submissions.

In doubt an attempt gets a row of its own: a spare row shows, and a student merged away does not.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from pathlib import PurePath

from . import files
from .matching import match
from .roster import Roster, fold, looks_like_a_team
from .submission import Submission

_NOBODYS = {"submission", "notebook", "assignment", "homework", "hw", "lab", "handout", "main"}


def file_attempts(
    given: Sequence[Submission],
    known: Mapping[str, Sequence[Submission]],
    assignment: str = "",
    roster: Roster | None = None,
) -> dict[str, list[Submission]]:
    """`given` by student: one of `known`, which holds earlier attempts, or a new one."""
    rules = _Rules(assignment, roster)
    earlier = defaultdict(list)
    for student, attempts in known.items():
        for attempt in attempts:
            earlier[_key(attempt)].append((student, attempt))
    filed: dict[str, list[Submission]] = {}
    unknown = []
    # Namesakes who are given together are different people, so the surest claim goes first.
    ranked = []
    for own in rules.together(given):
        ties = [
            (rules.tie(new, old), student) for new in own for student, old in earlier[_key(new)]
        ]
        ranked.append((sorted((tie for tie in ties if tie[0]), reverse=True), own))
    for ties, own in sorted(ranked, key=lambda pair: pair[0], reverse=True):
        free = [student for _, student in ties if student not in filed]
        if free:
            filed[free[0]] = own
        else:
            unknown.append(own)
    latest = [max(own, key=lambda s: str(s.submitted_at)) for own in unknown]
    counts = Counter(submission.student for submission in latest)
    for submission, own in zip(latest, unknown, strict=True):
        student = submission.student
        if counts[student] > 1 or student in known:
            student = f"{student} ({_distinction(submission)})"
        while student in known or student in filed:
            student += "+"
        filed[student] = own
    return dict(sorted(filed.items()))


def is_same_attempt(one: Submission, other: Submission) -> bool:
    same_contents = bool(one.contents) and one.contents == other.contents
    same_files = one.digest == other.digest or same_contents
    same_order = one.order == other.order or not (one.order and other.order)
    return same_files and same_order and one.submitted_at == other.submitted_at


def _key(submission: Submission) -> Hashable:
    """Gradescope numbers each attempt, and not its student."""
    emails = frozenset(member.email for member in submission.members if member.email)
    return emails or submission.student


def _distinction(submission: Submission) -> str:
    if submission.lms == "moodle" and submission.name:
        return submission.name
    return submission.lms or PurePath(submission.source).name


class _Rules:
    def __init__(self, assignment: str, roster: Roster | None) -> None:
        self._generic = _NOBODYS | set(files.family(assignment).split())
        self._roster = roster
        people = roster.people if roster else ()
        self._teams = {fold(person.group) for person in people} - {""}

    def together(self, given: Sequence[Submission]) -> list[list[Submission]]:
        """The attempts of each student, among those of one command."""
        names = defaultdict(set)
        for submission in given:
            names[submission.student, submission.source].add(submission.name)
        shared = {student for (student, _), some in names.items() if len(some) > 1}
        groups = defaultdict(list)
        for each in given:
            apart: Hashable = None
            if not each.lms:
                apart = each.source
            elif each.lms == "moodle":  # it numbers teams and participants alike
                apart = each.name if each.student in shared else self._is_team(each)
            groups[_key(each), each.lms, apart].append(each)
        return list(groups.values())

    def tie(self, new: Submission, old: Submission) -> int:
        """How sure it is that two attempts of one name are one student's; 0 if they may not be."""
        if new.lms and old.lms:
            if new.lms != old.lms:
                return 0
            if fold(new.name) == fold(old.name):
                return 4
            return 0 if new.lms == "moodle" and self._is_team(new) != self._is_team(old) else 3
        if not (new.lms or old.lms) and new.source == old.source:
            return 4
        if not self._is_nobodys(new.student) and is_same_attempt(new, old):
            return 3
        if not old.source and new.digest == old.digest:  # format 1 kept no source
            return 3
        if self._is_nobodys(new.student):
            return 0
        # The name is a person's if it stood among classmates' names, or is in the roster.
        from_a_class = any(each.lms or each.among_others or not each.source for each in (new, old))
        if from_a_class or (self._roster and match([new], self._roster).owners):
            return 2 if new.lms == old.lms else 1
        return 0

    def _is_team(self, submission: Submission) -> bool:
        return fold(submission.name) in self._teams or looks_like_a_team(submission.name)

    def _is_nobodys(self, name: str) -> bool:
        """Such as "cnn-submission", which the notebook writes for every student."""
        return set(files.family(name).split()) <= self._generic
