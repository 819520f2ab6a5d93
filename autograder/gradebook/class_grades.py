"""The whole class as it stands: who gets which grade. Imports the store, the rows and rosters."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ..intake.matching import match
from ..intake.roster import Person, Roster
from ..intake.submission import Member, Submission
from ..results import Status
from .flags import Flag, Kind
from .records import Entry, Item, Setup, stamp
from .rows import Row, changed, score
from .store import Gradebook

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # to Windows
_UNSAFE = re.compile(r'[<>:"/\\|?*~]|^[. ]')  # "~" is kept for the names that we alter
_NAME_BYTES = 120
_match = lru_cache(maxsize=1)(match)  # the marking site asks the same on every request


class ClassGrades(Struct, frozen=True):
    setup: Setup
    rows: list[Row]
    flags: dict[Kind, list[Flag]]  # most pressing first
    left_out: list[Entry]


def class_grades(book: Gradebook, roster: Roster | None = None) -> ClassGrades:
    with book.transaction(write=False):
        setup, entries, roster = book.setup, book.entries(), roster or book.roster
    left_out = [entry for entry in entries if entry.said(Item.LEFT_OUT)]
    entries = [entry for entry in entries if not entry.said(Item.LEFT_OUT)]
    matching = _match(tuple(map(identity, entries)), roster) if roster else None
    extensions = {key.casefold(): date for key, date in setup.policy.extensions.items()}
    students = {entry.submission.student.casefold() for entry in entries}
    known = students | {entry.submission.student.casefold() for entry in left_out}
    known.update(i.casefold() for p in (roster.people if roster else ()) for i in p.ids)
    rows: list[Row] = []

    for entry in entries:
        given = identity(entry)
        people = (matching and matching.owners.get(given.student)) or _submitters(given)
        for person in people:
            student = person.key if len(people) > 1 else given.student
            # One's student number may be the LMS's number for another, and the latter wins.
            others = [i for i in map(str.casefold, person.ids) if i not in students]
            ids = [student.casefold(), *others, given.student.casefold()]
            known.update(ids)
            extension = next((extensions[i] for i in ids if i in extensions), "")
            at = given.submitted_at or person.submitted_at
            lateness = setup.policy.lateness(at, given.late, extension)
            row = score(setup, entry, student, person.name or given.name, lateness)
            row.person = person.key
            if matching and given.student in matching.problems:
                row.flag(Kind.UNMATCHED, matching.problems[given.student])
            rows.append(row)
    for person in matching.missing if matching else ():
        rows.append(Row(person.key, person.name, Status.MISSING))
        rows[-1].flag(Kind.MISSING)

    _tell_apart(rows)
    rows.sort(key=lambda row: (row.student.casefold(), row.student))
    _name_pages(rows)
    found = [flag for row in rows for flag in row.flags]
    found += [Flag(Kind.EXTENSION, key) for key in extensions if key not in known]
    for entry in left_out:
        kind = Kind.CHANGED if changed(entry, Item.LEFT_OUT) else Kind.LEFT_OUT
        reason = f"left out: {entry.marks[Item.LEFT_OUT].reason}"
        found.append(Flag(kind, entry.submission.student, reason))
    grouped = {kind: [c for c in found if c.kind is kind] for kind in Kind}
    return ClassGrades(
        setup, rows, {kind: some for kind, some in grouped.items() if some}, left_out
    )


def identity(entry: Entry, owner: str = "") -> Submission:
    """The submission as a roster should see it, once staff have said whose it is."""
    owners = [key.strip() for key in (owner or entry.said(Item.OWNER)).split(",") if key.strip()]
    if not owners:
        return entry.submission
    members = tuple(Member(key, "", "") for key in owners)
    return replace(entry.submission, lms="", name="", group="", members=members)


def _submitters(given: Submission) -> tuple[Person, ...]:
    people = (Person(m.id or m.email or m.name, m.name, (m.id, m.email)) for m in given.members)
    return tuple(dict.fromkeys(people)) or (Person(given.student, given.name),)


def _tell_apart(rows: list[Row]) -> None:
    """Someone in two groups has two rows, and `student` must still name one row."""
    counts = Counter(row.student for row in rows)
    for row in rows:
        if counts[row.student] > 1 and row.entry:
            row.flag(Kind.UNMATCHED, f"{row.student} has more than one row")
            if row.student != row.entry.submission.student:
                row.student += f" ({row.entry.submission.student})"


def _name_pages(rows: list[Row]) -> None:
    """Name each page after its student, with a hash wherever that is unsafe or could collide."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFKD", text.upper()).casefold()

    counts = Counter(folded(row.student) for row in rows)
    for row in rows:
        name = "".join(c if c.isprintable() else "_" for c in _UNSAFE.sub("_", row.student))
        name = name.encode()[:_NAME_BYTES].decode(errors="ignore")
        if _DEVICE.match(name) or not name:
            name = "_" + name
        if name != row.student or counts[folded(name)] > 1:
            name += "~" + stamp(row.student, row.entry and row.entry.number)[:10]
        row.page = "" if row.stale else f"feedback/{name}.html"
