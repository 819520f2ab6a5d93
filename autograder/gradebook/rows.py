"""One submission's grade, from its result, its marks and the policy. Imports plain data only."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from ..course.model import Question
from ..intake.roster import Person
from ..policy import Lateness
from ..results import DIGITS, Status
from .attempts import in_order
from .basis import changed, item_named
from .flags import Flag, Kind
from .records import Entry, Item, Mark, Setup, Summary


class Row(Struct, eq=False, weakref=True):
    """What one student gets. None is a score that is not known, and never means 0."""

    student: str
    name: str
    status: Status
    person: Person  # in the roster or the group
    entry: Entry | None = None
    cause: str = ""
    scores: dict[str, float | None] = {}
    unmarked: tuple[str, ...] = ()
    raw: float | None = None
    possible: float | None = None  # what `raw` is out of
    total: float | None = None
    maximum: float | None = None
    lateness: Lateness = Lateness()
    penalty: float | None = None
    final: float | None = None
    flags: list[Flag] = []
    page: str = ""  # relative to OUT; none until the files are graded

    @property
    def is_decided(self) -> bool:
        """Whether staff have set the final grade."""
        return self.mark(Item.FINAL).points is not None

    def mark(self, item: str) -> Mark:
        return self.entry.marks.get(item, Mark()) if self.entry else Mark()

    def has(self, kind: Kind) -> bool:
        return any(flag.kind is kind for flag in self.flags)

    def flag(self, kind: Kind, text: str = "") -> None:
        self.flags.append(Flag(kind, self.student, text))


def once_for_each(make: Callable[[Row], str]) -> Callable[[Row], str]:
    """For finished rows. While staff mark, all rows but one stay the very same objects."""
    made = WeakKeyDictionary[Row, str]()

    def remembered(row: Row) -> str:
        if (text := made.get(row)) is None:
            text = made[row] = make(row)
        return text

    return remembered


def counted(setup: Setup) -> list[Question]:
    return [q for q in setup.questions if q.id not in setup.policy.dropped]


def full_marks(setup: Setup) -> float:
    return round(setup.scale.maximum(sum(q.points for q in counted(setup))), DIGITS)


def score(setup: Setup, entry: Entry, student: str, person: Person, lateness: Lateness) -> Row:
    name = person.name or entry.submission.name
    row = Row(student, name, Status.OUT_OF_DATE, person, entry, lateness=lateness)
    attempt, summary = entry.attempt, entry.summary
    assert attempt
    if attempt.damaged:
        row.cause = "its stored result is damaged"
        row.flag(Kind.DAMAGED)
    elif not summary:
        row.cause = "not graded yet"
        row.flag(Kind.UNGRADED)
    if summary:
        _grade(setup, row, entry, summary)
    _flag_attempts(row, entry)
    return row


def _grade(setup: Setup, row: Row, entry: Entry, summary: Summary) -> None:
    assert entry.attempt
    if entry.outdated:
        row.cause = f"{', '.join(entry.outdated)} changed after it was graded"
        row.flag(Kind.STALE, ", ".join(entry.outdated))
    elif not entry.attempt.damaged:
        row.status, row.cause = summary.status, summary.cause
    if entry.attempt.failure:
        row.flag(Kind.GRADER_ERROR, entry.attempt.failure)
    if (percent := row.mark(Item.PENALTY).points) is not None:
        row.lateness = replace(row.lateness, percent=percent, text="penalty set by staff", rate="")
    if entry.is_graded:
        _add_up(setup, row, entry, summary)
    else:
        row.flag(Kind[summary.status.name], summary.cause)
    if row.is_decided:
        row.penalty, row.final, row.flags = None, row.mark(Item.FINAL).points, []
    for key in entry.marks:
        item = item_named(setup, key)
        counts = isinstance(item, Item) or (key in row.scores and key not in setup.policy.dropped)
        if item and counts and changed(entry, item):
            row.flag(Kind.CHANGED, key.lstrip("@"))
    if summary.misfit:
        row.flag(Kind.MISFIT, summary.misfit)
    for text in summary.attention:
        row.flag(Kind.LOOK, text)
    lost = [key for key in row.unmarked if summary.answers.get(key, "") is None]
    if lost and not summary.misfit:
        row.flag(Kind.NO_MARKER, ", ".join(lost))
    if entry.attempt.trusted and entry.is_graded:
        row.flag(Kind.UNCONFINED)
    for text in dict.fromkeys((*entry.submission.notes, *summary.notes)):
        row.flag(Kind.INTAKE, text)


def _flag_attempts(row: Row, entry: Entry) -> None:
    chosen = entry.said(Item.ATTEMPT)
    if entry.awaited and not chosen:
        row.flag(Kind.NEWER, f"Moodle shows one of {entry.awaited:%Y-%m-%d %H:%M}")
    if entry.doubt:
        row.flag(Kind.WHICH, entry.doubt)
    elif len(entry.attempts) > 1:
        assert entry.attempt
        place = in_order(entry.attempts).index(entry.attempt) + 1
        which = f"staff chose number {place}" if chosen else "the latest counts"
        row.flag(Kind.ATTEMPTS, f"{len(entry.attempts)} attempts; {which}")


def _add_up(setup: Setup, row: Row, entry: Entry, summary: Summary) -> None:
    given = {key: mark.points for key, mark in entry.marks.items() if mark.points is not None}
    row.scores = {q.id: given.get(q.id, summary.earned.get(q.id)) for q in setup.questions}
    questions = counted(setup)
    unknown = [q for q in questions if row.scores[q.id] is None]
    row.unmarked = tuple(q.id for q in unknown if q.written)
    unreached = [q.id for q in unknown if q.id in summary.earned]
    if unreached:
        row.flag(Kind.UNFINISHED, ", ".join(unreached))
    if row.unmarked:
        row.flag(Kind.UNMARKED, ", ".join(row.unmarked))
    if row.lateness.percent is None:
        row.flag(Kind.LATENESS, row.lateness.text)
    elif setup.policy.penalises and not row.lateness.text:
        row.flag(Kind.NO_TIME)
    # An unmarked answer is no zero: as in Otter, which never sees it, it is outside the scale.
    row.possible = sum(q.points for q in questions if q not in unknown or q.id in unreached)
    row.maximum = round(setup.scale.maximum(row.possible), DIGITS)
    if unreached:
        return
    row.raw = round(sum(row.scores[q.id] or 0 for q in questions), DIGITS)
    row.total = round(setup.scale.apply(row.raw, row.possible), DIGITS)
    if row.lateness.percent is not None:
        row.penalty = round(row.total * row.lateness.percent / 100, DIGITS)
        row.final = round(row.total - row.penalty, DIGITS)
