"""Check and record what staff change. Imports the store and the rows."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from ..course.model import Question
from ..errors import UserError
from ..results import DIGITS, Status
from .records import Entry, Item, Mark, Setup
from .rows import basis, changed, full_marks, item_named
from .store import Gradebook

_LONGEST_TEXT = 10_000


class Change(Struct, frozen=True):
    """A mark as a page holds it: `basis` and `version` say what its author was looking at."""

    number: Annotated[int, Meta(ge=0, lt=2**62)]
    item: str
    basis: str
    version: int
    points: float | None = None
    rubric: tuple[int, ...] = ()
    text: str = ""
    reason: str = ""
    changed: bool = False  # what lies under the mark is not what it was given for


class Conflict(UserError):
    """The page that made a change no longer shows what the gradebook holds."""


def current(entry: Entry, item: Question | Item) -> Change:
    key = item.id if isinstance(item, Question) else item.value
    m, outdated = entry.marks.get(key, Mark()), changed(entry, item)
    rubric = () if outdated else m.rubric  # the rubric itself may be what changed
    under = basis(entry, item)
    return Change(entry.number, key, under, m.version, m.points, rubric, m.text, m.reason, outdated)


def record(book: Gradebook, changes: Sequence[Change], who: str) -> list[Change]:
    """Save all of `changes` or none, and return them as they now stand."""
    saved = []
    with book.transaction():
        setup = book.setup
        for change in changes:
            entries, item = book.entries(change.number), item_named(setup, change.item)
            if not entries or item is None:
                raise UserError("There is no such submission or question. Reload the page.")
            entry, now = entries[0], current(entries[0], item)
            if entry.stale and item not in (Item.LEFT_OUT, Item.OWNER):
                raise Conflict(f"This result is out of date: {entry.stale}.")
            if change.basis != now.basis:
                raise Conflict("The submission, or the question, has changed since you opened it.")
            mark = _checked(setup, entry, item, change, who)
            old = entry.marks.get(change.item, Mark(basis=now.basis))
            # A request that is sent twice, because its reply was lost, changes nothing.
            if replace(old, who=who, at="", version=0) != mark:
                if change.version != now.version:
                    raise Conflict(f"{old.who} changed this in another tab, at {old.at}.")
                book.mark(entry.number, change.item, mark)
            saved.append(current(book.entries(entry.number)[0], item))
    return saved


def _checked(setup: Setup, entry: Entry, item: Question | Item, change: Change, who: str) -> Mark:
    points, rubric = change.points, tuple(sorted(set(change.rubric)))
    lines = item.rubric if isinstance(item, Question) else ()
    if isinstance(item, Question):
        if not entry.summary or entry.summary.status is not Status.GRADED:
            raise UserError("This submission has no scores to change. Set its final grade.")
        most = item.points
    else:
        most = {Item.PENALTY: 100, Item.FINAL: full_marks(setup)}.get(item, 0)
    if not set(rubric) <= set(range(len(lines))):
        raise UserError("There is no such rubric item.")
    if rubric:
        points = sum(lines[position].points for position in rubric)
    if points is not None and not 0 <= (points := round(points, DIGITS)) <= most:
        raise UserError(f"Give a number from 0 to {most:g}.")
    if len(change.text) + len(change.reason) > _LONGEST_TEXT:
        raise UserError(f"Keep the text under {_LONGEST_TEXT:,} characters.")
    overrides = points is not None and not (isinstance(item, Question) and item.written)
    reassigns = bool(change.text) and item in (Item.OWNER, Item.LEFT_OUT)
    if (overrides or reassigns) and not change.reason.strip():
        raise UserError("Give a reason. It is kept for staff, and not shown to the student.")
    return Mark(points, rubric, change.text.strip(), change.reason.strip(), change.basis, who)
