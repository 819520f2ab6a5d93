"""The whole class as it stands: who gets which grade. Imports the store, the rows and rosters."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from ..intake.roster import Person, Roster, fold
from ..intake.submission import Submission
from ..policy import Lateness, Policy
from ..results import Status
from .basis import changed
from .flags import Flag, Kind
from .owners import absentees, identity, matched
from .page_names import name_pages
from .records import Entry, Item, Setup
from .rows import Row, score
from .store import Gradebook


class ClassGrades(Struct, frozen=True):
    setup: Setup
    rows: list[Row]
    flags: dict[Kind, list[Flag]]  # most pressing first
    holds: list[Kind]  # those of `flags` that hold up the export
    left_out: list[Entry]
    rowless: list[Flag]  # those of `flags` that are about nobody in `rows`


def class_grades(book: Gradebook, roster: Roster | None = None) -> ClassGrades:
    with book.transaction(write=False):
        setup, entries, roster = book.setup, book.entries(), roster or book.roster
    absent, unplaced = absentees(entries, roster)
    left_out = [entry for entry in entries if entry.attempts and entry.said(Item.LEFT_OUT)]
    entries = [entry for entry in entries if entry.attempts and not entry.said(Item.LEFT_OUT)]
    matching = matched(entries, roster) if roster else None
    extensions = _Extensions(setup.policy, [*entries, *left_out], roster)
    keys = {person.key for person in roster.people} if roster else set()
    rows: list[Row] = []

    for entry in entries:
        given = identity(entry)
        people = (matching and matching.owners.get(entry.student)) or _submitters(given)
        for person in people:
            # A team's number, or the name of a file that staff gave away, may be another's id.
            is_anothers = entry.student in keys and entry.student != person.key
            is_team = len(people) > 1 or _is_teams(given, person)
            by_own_id = is_team or (is_anothers and bool(given.members))
            student = person.key if by_own_id else entry.student
            names = [given.name] if is_team else []
            if not (by_own_id and is_anothers):
                names.append(entry.student)
            extension = extensions.find(student, person, names)
            row = score(setup, entry, student, person, _lateness(setup, entry, person, extension))
            if matching and entry.student in matching.problems:
                row.flag(Kind.UNMATCHED, matching.problems[entry.student])
            _flag_person(row, absent.get(person.key))
            rows.append(row)
    for person in matching.missing if matching else ():
        rows.append(_missing(person, absent.get(person.key)))

    _tell_apart(rows)
    rows.sort(key=lambda row: (row.student.casefold(), row.student))
    name_pages(rows)
    found = [Flag(Kind.EXTENSION, key) for key in extensions.for_nobody()]
    for entry in unplaced:
        said = "staff gave them a final grade, but they are no longer in the roster"
        found.append(Flag(Kind.UNMATCHED, entry.student, said))
    for entry in left_out:
        kind = Kind.CHANGED if changed(entry, Item.LEFT_OUT) else Kind.LEFT_OUT
        found.append(Flag(kind, entry.student, f"left out: {entry.marks[Item.LEFT_OUT].reason}"))
    return _with_flags(setup, rows, left_out, found)


def with_entries(now: ClassGrades, entries: list[Entry]) -> ClassGrades:
    """After marks on questions alone, which cannot change whom a submission counts for."""
    marked = {entry.number: entry for entry in entries}
    rows = list(now.rows)
    for position, old in enumerate(rows):
        if old.entry and (entry := marked.get(old.entry.number)):
            before, new = (
                score(now.setup, each, old.student, old.person, old.lateness)
                for each in (old.entry, entry)
            )
            of_the_class = old.flags[len(before.flags) :]
            rows[position] = replace(new, flags=new.flags + of_the_class, page=old.page)
    left_out = [marked.get(entry.number, entry) for entry in now.left_out]
    return _with_flags(now.setup, rows, left_out, now.rowless)


def _with_flags(
    setup: Setup, rows: list[Row], left_out: list[Entry], rowless: list[Flag]
) -> ClassGrades:
    found = [replace(flag, student=row.student) for row in rows for flag in row.flags] + rowless
    kinds = {flag.kind for flag in found}
    flags = {kind: [f for f in found if f.kind is kind] for kind in Kind if kind in kinds}
    holds = [kind for kind in flags if _holds_up(kind, rows)]
    return ClassGrades(setup, rows, flags, holds, left_out, rowless)


def _holds_up(kind: Kind, rows: list[Row]) -> bool:
    """The one place that says what stops an export."""
    if kind is Kind.EXTENSION:  # a misspelt id may be why someone is penalised
        return any(row.penalty for row in rows)
    if kind is Kind.UNMATCHED:
        return any(row.final is not None and row.has(kind) for row in rows)
    return kind.unsettles


class _Extensions:
    def __init__(self, policy: Policy, entries: list[Entry], roster: Roster | None) -> None:
        self._dates = {key.casefold(): date for key, date in policy.extensions.items()}
        self._students = {entry.student.casefold() for entry in entries}
        self._known = set(self._students)
        self._known.update(i.casefold() for p in (roster.people if roster else ()) for i in p.ids)

    def find(self, student: str, person: Person, other_names: list[str]) -> str:
        # One's student number may be the LMS's number for another, and the latter wins.
        own = [i for i in map(str.casefold, person.ids) if i not in self._students]
        ids = [student.casefold(), *own, *map(str.casefold, other_names)]
        self._known.update(ids)
        return next((self._dates[i] for i in ids if i in self._dates), "")

    def for_nobody(self) -> list[str]:
        return [key for key in self._dates if key not in self._known]


def _is_teams(given: Submission, person: Person) -> bool:
    return given.lms == "moodle" and bool(person.group) and fold(given.name) == fold(person.group)


def _lateness(setup: Setup, entry: Entry, person: Person, extension: str) -> Lateness:
    assert entry.attempt
    given, at, unknown = entry.submission, entry.attempt.time, ""
    if unread := given.unread_time or person.moodle.unread:
        unknown = f"the date “{unread}” was not understood"
    elif not at and (person.submitted_at or person.moodle.reopened):
        unknown = "Moodle's worksheet does not give the time of this attempt"
    return setup.policy.lateness(at, given.late, extension, person.moodle.extension, unknown)


def _flag_person(row: Row, while_absent: Entry | None) -> None:
    if row.person.moodle.draft:
        row.flag(Kind.DRAFT, "it is still a draft")
    if row.person.moodle.reopened:
        row.flag(Kind.DRAFT, "it was reopened, and the earlier attempt is graded")
    final = while_absent.marks.get(Item.FINAL) if while_absent else None
    if final and final.points is not None and not row.is_decided:
        row.flag(
            Kind.INTAKE, f"this replaces a grade of {final.points:g}, set while it was missing"
        )


def _missing(person: Person, entry: Entry | None) -> Row:
    row = Row(person.key, person.name, Status.MISSING, person, entry)
    row.final = row.mark(Item.FINAL).points
    if not row.is_decided:
        row.flag(Kind.MISSING)
        if person.submitted_at:
            row.flag(Kind.NOT_GIVEN, f"Moodle shows a file of {person.submitted_at:%Y-%m-%d %H:%M}")
    return row


def _submitters(given: Submission) -> tuple[Person, ...]:
    people = (Person(m.id or m.email or m.name, m.name, (m.id, m.email)) for m in given.members)
    return tuple(dict.fromkeys(people)) or (Person(given.student, given.name),)


def _tell_apart(rows: list[Row]) -> None:
    """`student` must name one row, also for someone who is in two groups."""
    labels = Counter(row.student for row in rows)
    people = Counter(row.person.key for row in rows if row.status is not Status.MISSING)
    for row in rows:
        if labels[row.student] == 1 or not row.entry or row.status is Status.MISSING:
            continue
        if people[row.person.key] > 1 and row.student == row.person.key:
            row.flag(Kind.UNMATCHED, f"{row.student} is in more than one submission")
        if row.student != row.entry.student:
            row.student += f" ({row.entry.student})"
        elif people[row.person.key] == 1:
            row.student += f" ({row.name or row.person.key})"
