"""Say which people in a roster each submission counts for. Imports `roster` and `submission`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from .roster import Person, Roster, fold, looks_like_a_team
from .submission import Member, Submission


class Matching(Struct):
    owners: dict[str, tuple[Person, ...]]  # by `Submission.student`
    missing: tuple[Person, ...]
    problems: dict[str, str]  # why each of the other submissions is unmatched or ambiguous


def match(submissions: Sequence[Submission], roster: Roster) -> Matching:
    directory = _Directory(roster)
    directory.trust_numbers_if_most_fit(submissions)
    owners, problems = {}, {}
    claims: dict[Person, list[str]] = defaultdict(list)
    for submission in submissions:
        people: dict[Person, None] = {}
        for who, found, together in directory.search(submission):
            if len(found) == 1 or together:
                people |= dict.fromkeys(found)
            elif found:
                keys = ", ".join(person.key for person in found)
                problems[submission.student] = f"{who} fits several people in the roster: {keys}"
            else:
                problems[submission.student] = f"{who} is not in the roster"
        owners[submission.student] = tuple(people)
        for person in people:
            claims[person].append(submission.student)
    for person, students in claims.items():
        if len(students) > 1:
            listed = ", ".join(students[:10])
            for student in students:
                problems[student] = f"several submissions count for {person.key}: {listed}"
    return Matching(
        {student: people for student, people in owners.items() if student not in problems},
        tuple(person for person in roster.people if person not in claims),
        problems,
    )


class _Directory:
    def __init__(self, roster: Roster) -> None:
        def index(
            spell: Callable[[str], str], values: Callable[[Person], Iterable[str]]
        ) -> Callable[[str], list[Person]]:
            people = defaultdict(list)
            for person in roster.people:
                for value in set(map(spell, values(person))) - {""}:
                    people[value].append(person)
            return lambda text: people.get(spell(text), [])

        self.lms = roster.lms
        self.by_key = index(str, lambda person: [person.key])
        self.by_id = index(_spell_id, lambda person: person.ids)
        self.by_mailbox = index(_spell_id, lambda p: [i.split("@")[0] for i in p.ids if "@" in i])
        self.by_name = index(fold, lambda person: _orders(person.name))
        self.by_group = index(fold, lambda person: [person.group])
        self.has_teams = any(person.group for person in roster.people)
        self.trusts_numbers = False

    def trust_numbers_if_most_fit(self, submissions: Sequence[Submission]) -> None:
        """In Moodle, a changed name keeps its number. If most differ, the numbers are teams'."""
        if self.lms == "moodle" and not self.has_teams:
            numbered = [(s, p) for s in submissions if s.lms for p in self.by_key(s.student)]
            renamed = sum(not _may_be(submission.name, person) for submission, person in numbered)
            self.trusts_numbers = renamed <= max(1, len(numbered) // 2)

    def search(self, submission: Submission) -> list[tuple[str, list[Person], bool]]:
        """For each submitter: how to call them, who fits, and whether those form a team."""
        if submission.members:
            return [(m.id or m.email or m.name, self._member(m), False) for m in submission.members]
        student, name, lms = submission.alias or submission.student, submission.name, submission.lms
        who = f"{name} ({student})" if name else student
        # Moodle numbers teams and participants alike, so a team's name is tried before the number.
        team = self.by_group(submission.group or name)
        if lms in ("", "blackboard"):
            found = self._login(student)
            if not found and not lms:
                found = self.by_name(student)
            team = [] if found else self.by_group(student)
        elif lms == self.lms == "canvas":
            found = self.by_key(student)
        elif lms == self.lms == "moodle":
            found = self.by_key(student)
            if not self.trusts_numbers or looks_like_a_team(name):
                found = [person for person in found if _may_be(name, person)]
        else:  # the number is the LMS's own, and could equal somebody else's student number
            named = self.by_name(name)
            numbered = [] if lms == "brightspace" else self.by_id(student)
            found = [p for p in numbered if p in named or p.name in ("", student)] or named
        return [(who, team or found, bool(team))]

    def _login(self, text: str) -> list[Person]:
        return self.by_key(text) or self.by_id(text) or self.by_mailbox(text)

    def _member(self, member: Member) -> list[Person]:
        if not member.email:
            return self._login(member.id) if member.id else self.by_name(member.name)
        # Students type their own number into Gradescope, so it must not contradict the address.
        found = [*self.by_id(member.email), *self.by_id(member.id)]
        return list(dict.fromkeys(found))


def _spell_id(text: str) -> str:
    """A spreadsheet drops the leading zeros of a number."""
    if text.isdigit():
        return text.lstrip("0") or "0"
    return text.casefold()


def _orders(name: str) -> list[str]:
    """The name with the family name first or last, wherever that begins."""
    words = re.split(r"[\s,]+", name)[:10]
    return [" ".join(words[n:] + words[:n]) for n in range(len(words))]


def _may_be(name: str, person: Person) -> bool:
    """Whether a Moodle folder's name can be this participant's, and so is not a team's."""
    words = {fold(word) for word in re.findall(r"[^\W\d]+", name)}
    theirs = {fold(word) for word in re.findall(r"[^\W\d]+", person.name)}
    blind = fold(name + person.key) in map(fold, person.ids)  # "Participant" and the number
    return blind or not theirs or bool(words & theirs)
