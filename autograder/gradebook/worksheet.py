"""Give attempts their times from Moodle's worksheet, since its downloads have none.

A worksheet shows the time of each student's latest attempt alone. That time goes to the files that
came last, once. A later time for the same files means an attempt that has not been graded.
"""

import time
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from ..intake.roster import Roster
from .owners import matched
from .records import Entry
from .store import Gradebook


def keep_roster(book: Gradebook, roster: Roster) -> None:
    """A roster without sections, such as Moodle's worksheet, takes them from the one before."""
    earlier = book.roster
    if earlier and not any(person.section for person in roster.people):
        sections = {person.email.casefold(): person.section for person in earlier.people}
        sections.pop("", None)
        people = (replace(p, section=sections.get(p.email.casefold(), "")) for p in roster.people)
        roster = replace(roster, people=tuple(people))
    book.keep("roster", roster)


def unplaced_times(entries: Sequence[Entry], roster: Roster | None) -> dict[int, datetime]:
    """By entry, the worksheet's time, if no attempt has it yet."""
    if not roster or roster.lms != "moodle":
        return {}
    owners, times = matched(entries, roster).owners, {}
    for entry in entries:
        shown = [p.submitted_at for p in owners.get(entry.student, ()) if p.submitted_at]
        if shown and all(attempt.time != max(shown) for attempt in entry.attempts):
            times[entry.number] = max(shown)
    return times


def date_attempts(book: Gradebook) -> None:
    roster = book.roster
    if not roster or roster.lms != "moodle":
        return
    policy, entries = book.setup.policy, [entry for entry in book.entries() if entry.attempts]
    times = unplaced_times(entries, roster)
    for entry in entries:
        if entry.number not in times or entry.submission.submitted_at:
            continue
        shown = times[entry.number]
        last = max(entry.attempts, key=lambda a: (a.run, a.submission.dated, a.id))
        # A time that is still to come shows that the two clocks cannot be compared.
        came_after_the_files = 0 < last.seen < policy.timestamp(shown) <= time.time()
        awaited = entry.awaited
        if last.listed_at is None and not came_after_the_files:
            book.db.execute(
                "UPDATE attempts SET listed_at = ? WHERE id = ?", (shown.isoformat(), last.id)
            )
            if awaited and awaited <= shown:
                awaited = None
        elif all(shown > attempt.listed_at for attempt in entry.attempts if attempt.listed_at):
            awaited = max(shown, awaited or shown)
        book.db.execute(
            "UPDATE students SET awaited = ? WHERE number = ?",
            (awaited and awaited.isoformat(), entry.number),
        )
