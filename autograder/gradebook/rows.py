"""One submission's grade, from its result, its marks and the policy. Imports plain data only."""

from msgspec import Struct

from ..course.model import Question
from ..policy import Lateness
from ..results import DIGITS, Status
from .flags import Flag, Kind
from .records import Entry, Item, Mark, Setup, stamp

_ITEMS = frozenset(Item)


class Row(Struct):
    """What one student gets. None is a score that is not known, and never means 0."""

    student: str
    name: str
    status: Status
    entry: Entry | None = None
    person: str = ""  # the id in the roster or group that this row stands for
    cause: str = ""
    scores: dict[str, float | None] = {}
    unmarked: tuple[str, ...] = ()
    raw: float | None = None
    total: float | None = None
    maximum: float | None = None
    lateness: Lateness = Lateness()
    penalty: float | None = None
    final: float | None = None
    flags: list[Flag] = []
    page: str = ""  # relative to OUT; none while the grade is out of date

    @property
    def stale(self) -> bool:
        return bool(self.entry and self.entry.stale)

    def mark(self, item: str) -> Mark:
        return self.entry.marks.get(item, Mark()) if self.entry else Mark()

    def has(self, kind: Kind) -> bool:
        return any(flag.kind is kind for flag in self.flags)

    def flag(self, kind: Kind, text: str = "") -> None:
        self.flags.append(Flag(kind, self.student, text))


def counted(setup: Setup) -> list[Question]:
    return [q for q in setup.questions if q.id not in setup.policy.dropped]


def full_marks(setup: Setup) -> float:
    return round(setup.scale.maximum(sum(q.points for q in counted(setup))), DIGITS)


def item_named(setup: Setup, key: str) -> Question | Item | None:
    return Item(key) if key in _ITEMS else next((q for q in setup.questions if q.id == key), None)


def basis(entry: Entry, item: Question | Item) -> str:
    """A stamp of what lies under a mark. When it changes, the mark needs another look."""
    given, summary = entry.submission, entry.summary
    if isinstance(item, Question) and summary:
        if not item.written:
            return stamp(given.digest, item.points, summary.earned.get(item.id))
        answer = summary.answers.get(item.id)
        worth = [item.points, *(line.points for line in item.rubric)]
        return stamp(given.digest if answer is None else answer, worth)
    if item is Item.PENALTY:
        return stamp(given.digest, given.submitted_at, given.late)
    if item is Item.FINAL and summary:
        return stamp(given.digest, summary.status, summary.earned)
    return stamp(given.digest)


def changed(entry: Entry, item: Question | Item) -> bool:
    mark = entry.marks.get(item.id if isinstance(item, Question) else item)
    if not mark or (mark.points is None and not mark.text) or entry.stale:
        return False
    return mark.basis != basis(entry, item)


def score(setup: Setup, entry: Entry, student: str, name: str, lateness: Lateness) -> Row:
    summary, given = entry.summary, entry.submission
    # A grade that is out of date is the grader's unfinished business, and shows no score.
    row = Row(student, name, Status.GRADER_ERROR, entry, cause=entry.stale)
    if entry.stale or not summary:
        row.flag(Kind.STALE, entry.stale)
        return row
    row.status, row.cause, row.lateness = summary.status, summary.cause, lateness
    if (percent := row.mark(Item.PENALTY).points) is not None:
        row.lateness = Lateness(percent, "penalty set by staff")
    decided = row.mark(Item.FINAL).points
    if row.status is Status.GRADED:
        _add_up(setup, row, summary.earned)
    if decided is not None:
        row.penalty, row.final, row.flags = None, decided, []
    elif row.status is not Status.GRADED:
        row.flag(Kind[row.status.name], row.cause)
    for key in entry.marks:
        item = item_named(setup, key)
        counts = isinstance(item, Item) or (key in row.scores and key not in setup.policy.dropped)
        if item and counts and changed(entry, item):
            row.flag(Kind.CHANGED, key.lstrip("@"))
    for text in summary.attention:
        row.flag(Kind.LOOK, text)
    if lost := [key for key in row.unmarked if summary.answers.get(key) is None]:
        row.flag(Kind.NO_MARKER, ", ".join(lost))
    if entry.trusted and row.status is Status.GRADED:
        row.flag(Kind.UNCONFINED)
    for text in dict.fromkeys(filter(None, (entry.note, *given.notes, *summary.notes))):
        row.flag(Kind.INTAKE, text)
    return row


def _add_up(setup: Setup, row: Row, earned: dict[str, float | None]) -> None:
    assert row.entry
    given = {key: mark.points for key, mark in row.entry.marks.items() if mark.points is not None}
    row.scores = {q.id: given.get(q.id, earned.get(q.id)) for q in setup.questions}
    questions = counted(setup)
    unknown = [q for q in questions if row.scores[q.id] is None]
    row.unmarked = tuple(q.id for q in unknown if q.written)
    row.raw = round(sum(row.scores[q.id] or 0 for q in questions), DIGITS)
    # An unmarked answer is no zero: as in Otter, which never sees it, it is outside the scale.
    possible = sum(q.points for q in questions if q.id not in row.unmarked)
    row.total = round(setup.scale.apply(row.raw, possible), DIGITS)
    row.maximum = round(setup.scale.maximum(possible), DIGITS)
    unreached = [q.id for q in unknown if not q.written]
    if unreached:
        row.flag(Kind.UNFINISHED, ", ".join(unreached))
    if row.unmarked:
        row.flag(Kind.UNMARKED, ", ".join(row.unmarked))
    if row.lateness.percent is None:
        row.flag(Kind.LATENESS, row.lateness.text)
        return
    if setup.policy.penalises and not row.lateness.text:
        row.flag(Kind.NO_TIME)
    row.penalty = round(row.total * row.lateness.percent / 100, DIGITS)
    row.final = None if unreached else round(row.total - row.penalty, DIGITS)
