"""One comment for all who made a mistake. It stands beside their own comments and points."""

from collections.abc import Sequence

from ..course.model import Question
from ..errors import UserError
from .basis import basis
from .marking import require_short
from .records import Entry, Mark, stamp
from .store import Gradebook

_SUFFIX = "@group"  # of a question's id, as the item of a mark


def group_comment(entry: Entry, question: Question) -> str:
    """It lapses when the student hands in other work, or the question's score changes."""
    mark = entry.marks.get(question.id + _SUFFIX)
    return mark.text if mark and mark.basis == basis(entry, question) else ""


def state_of(entries: Sequence[Entry], question: Question) -> str:
    """Changes with who is in the group, with their work, and with the comment."""
    return stamp([(e.number, basis(e, question), group_comment(e, question)) for e in entries])


def comment_on(
    book: Gradebook, entries: Sequence[Entry], question: Question, text: str, seen: str, who: str
) -> None:
    """`seen` is the state that its author was looking at."""
    require_short(text := text.strip())
    lacking = [entry for entry in entries if group_comment(entry, question) != text]
    if lacking and seen != state_of(entries, question):
        raise UserError(
            "The group or its comment has changed since you opened this page. "
            "Copy your text, and reload the page."
        )
    for entry in lacking:
        mark = Mark(text=text, basis=basis(entry, question), who=who)
        book.mark(entry.number, question.id + _SUFFIX, mark)
