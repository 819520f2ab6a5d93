"""The grades that leave for the LMS, once nothing holds them up. Imports `class_grades`."""

from collections import defaultdict

from ..errors import UserError
from ..intake.roster import Roster
from ..intake.submission import Submission
from .class_grades import ClassGrades, class_grades
from .flags import Kind, describe
from .owners import for_people, identity, matched
from .rows import Row
from .store import Gradebook
from .worksheet import date_attempts, keep_roster


def grades_under(book: Gradebook, roster: Roster) -> tuple[ClassGrades, bool]:
    """The class by the export's roster, and whether that was remembered so that all else agrees."""
    with book.transaction():
        before, now = class_grades(book), class_grades(book, roster)
        matters = roster.lms == "moodle" or _verdict(before) != _verdict(now)
        # Another course's roster must not take the place of this one's.
        fits = not book.roster or bool(matched(book.entries(), roster).owners)
        if not (matters and fits):
            return now, False
        keep_roster(book, roster)
        date_attempts(book)
        now = class_grades(book)
        return now, _verdict(before) != _verdict(now)


def _verdict(now: ClassGrades) -> object:
    return {(row.entry.number, row.final) for row in now.rows if row.entry}, now.holds


def final_grades(
    now: ClassGrades, *, allow_unmarked: bool
) -> list[tuple[Submission, float | None]]:
    """Each submission with its final grade. Raises UserError while any grade is unsettled."""
    lines = []
    for kind in now.holds:
        if kind is Kind.UNMARKED and allow_unmarked:
            continue
        lines += [f"  {describe(now.flags[kind])}", f"    {kind.advice}"]
        if kind is Kind.UNMARKED:
            lines[-1] += " Or pass --allow-unmarked to export the totals so far."
    if lines:
        raise UserError("\n".join(["Nothing was exported, as some grades are unsettled.", *lines]))

    grades = []
    for rows in by_entry(now):
        entry = rows[0].entry
        assert entry
        if entry.attempts and len({row.final for row in rows}) == 1:
            grades.append((identity(entry), rows[0].final))
        else:  # nothing was handed in, or one member has an extension
            grades += [(for_people(row.student, [row.person.key]), row.final) for row in rows]
    return grades


def by_entry(now: ClassGrades) -> list[list[Row]]:
    """The rows of each submission, and each missing student to whom staff gave a grade."""
    groups: defaultdict[int, list[Row]] = defaultdict(list)
    for row in now.rows:
        if row.entry and (row.entry.attempts or row.is_decided):
            groups[row.entry.number].append(row)
    return list(groups.values())
