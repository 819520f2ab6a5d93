"""Check and record what staff change. Imports the store and the rows."""

import math
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from ..course.model import Question
from ..errors import UserError
from ..results import DIGITS
from .answers import Answer
from .basis import basis, basis_of_answer, changed, item_named, key_of
from .owners import owner_ids
from .records import Entry, How, Item, Mark, Setup
from .rows import full_marks
from .store import Gradebook

_LONGEST_TEXT = 10_000
_NEED_A_REASON = (Item.OWNER, Item.LEFT_OUT, Item.ATTEMPT)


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
    changed: bool = False  # it was given for something else, and nobody has confirmed it since
    how: How = How.MARKED
    who: str = ""  # of the stored mark; ignored in a change


class Conflict(UserError):
    """The page that made a change no longer shows what the gradebook holds."""

    def __init__(self, message: str, stored: Change) -> None:
        super().__init__(message)
        self.stored = stored


def current(entry: Entry, item: Question | Item) -> Change:
    key = key_of(item)
    m = entry.marks.get(key, Mark())
    rubric = m.rubric if isinstance(item, Question) and _adds_up(item, m) else ()
    seen = entry.number, key, basis(entry, item), m.version
    return Change(*seen, m.points, rubric, m.text, m.reason, changed(entry, item), who=m.who)


def _adds_up(question: Question, mark: Mark) -> bool:
    """Its items may no longer give its points, once the rubric has been edited."""
    if mark.points is None or any(position >= len(question.rubric) for position in mark.rubric):
        return False
    worth = sum(question.rubric[position].points for position in mark.rubric)
    return math.isclose(worth, mark.points, abs_tol=10**-DIGITS)


def marked_answer(book: Gradebook, entry: Entry, question: Question) -> Answer | None:
    """What a mark was given for, if another attempt has since replaced that answer."""
    for attempt in entry.attempts if changed(entry, question) else ():
        given_for = entry.marks[question.id].basis
        summary, digest = attempt.summary, attempt.submission.digest
        if summary and basis_of_answer(question, digest, summary) == given_for:
            result = book.result(attempt.id)
            if result and result.answers.get(question.id) is not None:
                return Answer.of(question.id, result, book.work(attempt.id))
            return None
    return None


def record(book: Gradebook, changes: Sequence[Change], who: str) -> list[Change]:
    """Save all of `changes` or none, and return them as they now stand."""
    with book.transaction():
        return [_record(book, book.setup, change, who) for change in changes]


def _record(book: Gradebook, setup: Setup, change: Change, who: str) -> Change:
    entries, item = book.entries(change.number), item_named(setup, change.item)
    if not entries or item is None:
        raise UserError("There is no such submission or question. Reload the page.")
    entry, now = entries[0], current(entries[0], item)
    if change.basis != now.basis:
        raise Conflict("The submission, or the question, has changed since you opened it.", now)
    old = entry.marks.get(change.item, Mark(basis=now.basis))
    if change.changed and now.changed:  # a comment alone confirms no points
        mark = _checked(book, setup, entry, item, replace(change, points=None, rubric=()), who)
        mark = replace(mark, points=old.points, rubric=old.rubric, basis=old.basis)
    else:
        mark = _checked(book, setup, entry, item, change, who)
    if change.how is How.OVERRIDDEN and isinstance(item, Question) and item.written:
        mark = _taken_back(book, entry, item, old, mark) or mark
    # A request that is sent twice, because its reply was lost, changes nothing.
    if _says(old) == _says(mark) and (old.how is not How.TYPING or mark.how is How.TYPING):
        return now
    if change.version != now.version:
        other = "You, in another tab," if old.who == who else old.who
        raise Conflict(f"{other} changed this first.", now)
    book.mark(entry.number, change.item, mark)
    return current(book.entries(entry.number)[0], item)


def _says(mark: Mark) -> object:
    return mark.points, mark.rubric, mark.text, mark.reason, mark.basis


def _taken_back(
    book: Gradebook, entry: Entry, question: Question, old: Mark, new: Mark
) -> Mark | None:
    """Emptying the points on a student's page brings back what the marker gave."""
    if new.points is not None:
        return None
    history = [mark for item, mark in book.history(entry.number) if item == question.id]
    markers = [mark for mark in history if mark.how is not How.OVERRIDDEN]
    markers = [mark for mark in markers if mark.basis == old.basis] or markers
    if not markers or markers[-1].points is None:
        return None
    if new.text not in ("", old.text):
        return replace(markers[-1], text=new.text, who=new.who, how=How.OVERRIDDEN)
    return replace(markers[-1], who=new.who, how=How.MARKED)


def _checked(
    book: Gradebook, setup: Setup, entry: Entry, item: Question | Item, change: Change, who: str
) -> Mark:
    points, rubric = change.points, tuple(sorted(set(change.rubric)))
    text, reason = change.text.strip(), change.reason.strip()
    lines = item.rubric if isinstance(item, Question) else ()
    if isinstance(item, Question):
        if not entry.is_graded:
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
    require_short(text + reason)
    if text and item is Item.OWNER:
        _require_in_roster(book, owner_ids(text))
    if text and item is Item.ATTEMPT and text not in (str(a.id) for a in entry.attempts):
        raise UserError("This student has no such attempt.")
    overrides = points is not None and not (isinstance(item, Question) and item.written)
    if (overrides or (text and item in _NEED_A_REASON)) and not reason:
        raise UserError("Give a reason. It is kept for staff, and not shown to the student.")
    return Mark(points, rubric, text, reason, change.basis, who, how=change.how)


def require_short(text: str) -> None:
    if len(text) > _LONGEST_TEXT:
        raise UserError(f"Keep the text under {_LONGEST_TEXT:,} characters.")


def _require_in_roster(book: Gradebook, keys: list[str]) -> None:
    roster = book.roster
    if not roster:
        raise UserError("There is no roster to choose from. Give `grade` one with --roster.")
    for key in keys:
        if not any(key == person.key for person in roster.people):
            raise UserError(f"{key} is not in the roster.")
