"""Whom each entry counts for, once staff have had their say. Imports rosters and plain data."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from ..intake.matching import Matching, match
from ..intake.roster import Roster
from ..intake.submission import Member, Submission
from .records import Entry, Item

_match = lru_cache(maxsize=1)(match)  # the marking site asks the same on every request


def matched(entries: Iterable[Entry], roster: Roster) -> Matching:
    counted = (entry for entry in entries if entry.attempts and not entry.said(Item.LEFT_OUT))
    return _match(tuple(map(identity, counted)), roster)


def absentees(
    entries: Iterable[Entry], roster: Roster | None
) -> tuple[dict[str, Entry], list[Entry]]:
    """What staff set for students with no submission, by roster key; and the grades that fit none.

    The roster may since have been replaced by one that knows them by another id.
    """
    found, unplaced = {}, []
    for entry in entries:
        if entry.attempts or not roster:
            continue
        people = [person for person in roster.people if entry.student == person.key]
        people = people or [person for person in roster.people if entry.student in person.ids]
        final = entry.marks.get(Item.FINAL)
        if len(people) == 1 and (entry.marks or people[0].key not in found):
            found[people[0].key] = entry
        elif len(people) != 1 and final and final.points is not None:
            unplaced.append(entry)
    return found, unplaced


def owner_ids(text: str) -> list[str]:
    return [key.strip() for key in text.split("\n") if key.strip()]


def identity(entry: Entry) -> Submission:
    """The submission as a roster should see it."""
    given = entry.submission
    if owners := owner_ids(entry.said(Item.OWNER)):
        return for_people(entry.student, owners)
    if given.lms and entry.attempt and entry.attempt.submission.student != entry.student:
        # Its row was renamed, to keep it apart from a namesake's.
        return replace(given, alias=entry.attempt.submission.student)
    return given


def for_people(student: str, keys: Sequence[str]) -> Submission:
    return Submission(student, "", members=tuple(Member(key) for key in keys))
