"""What each mark was given for, and whether that still holds. Imports plain data only."""

from collections.abc import Sequence

from ..course.model import Question
from .records import Entry, Item, Mark, Setup, Summary, stamp

_ITEMS = frozenset(Item)
_OF_THE_STUDENT = (Item.COMMENT, Item.OWNER, Item.LEFT_OUT, Item.ATTEMPT)  # not of one attempt


def item_named(setup: Setup, key: str) -> Question | Item | None:
    return Item(key) if key in _ITEMS else next((q for q in setup.questions if q.id == key), None)


def key_of(item: Question | Item) -> str:
    return item.id if isinstance(item, Question) else item.value


def basis(entry: Entry, item: Question | Item) -> str:
    """A stamp of what lies under a mark. When it changes, the mark needs another look.

    Gradebooks hold these, so their form is fixed.
    """
    given, summary = entry.submission, entry.summary
    if isinstance(item, Question) and summary:
        if item.written:
            return basis_of_answer(item, given.digest, summary)
        return stamp(given.digest, item.points, summary.earned.get(item.id))
    if item is Item.PENALTY:
        return stamp(given.digest, given.submitted_at, given.late)
    if item is Item.FINAL and summary:
        return stamp(given.digest, summary.status, summary.earned)
    if item is Item.ATTEMPT:
        return stamp([attempt.id for attempt in entry.attempts], entry.awaited)
    return stamp(given.digest)


def basis_of_answer(question: Question, digest: str, summary: Summary) -> str:
    answer = summary.answers.get(question.id)
    worth = [question.points, *(line.points for line in question.rubric)]
    return stamp(digest if answer is None else answer, worth)


def changed(entry: Entry, item: Question | Item) -> bool:
    mark = entry.marks.get(key_of(item))
    if not mark or (mark.points is None and not mark.text) or (entry.attempt and not entry.summary):
        return False
    return mark.basis != basis(entry, item)


def marks_in_force(
    setup: Setup, entry: Entry, history: Sequence[tuple[str, Mark]]
) -> dict[str, Mark]:
    """The latest mark for each item, unless an earlier one was given for the work that counts now.

    So going back to an attempt brings back its marks.
    """
    marks = dict(history)
    for key in {key for key, mark in history if mark.basis != marks[key].basis}:
        item = item_named(setup, key)
        if item and item not in _OF_THE_STUDENT:
            under = basis(entry, item)
            fitting = [mark for each, mark in history if each == key and mark.basis == under]
            if fitting:
                marks[key] = fitting[-1]
    return marks
