"""Give one mark to written answers that are identical."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from ..course.model import Question
from ..errors import UserError
from .answers import Answer
from .claims import is_open
from .marking import Change, current, record
from .records import Entry
from .store import Gradebook


def unmarked_twins(
    model: Entry, entries: Iterable[Entry], question: Question, taken: Collection[int]
) -> list[Entry]:
    """Nobody has begun on these, and they have the text and own images of `model`."""
    own = _stamp(model, question)
    return [
        entry
        for entry in entries
        if own is not None
        and _stamp(entry, question) == own
        and entry.number != model.number
        and entry.number not in taken
        and _is_untouched(entry, question)
    ]


def copy_mark(
    book: Gradebook, model: Entry, seen: Change, twins: list[Entry], question: Question, who: str
) -> int:
    """Returns how many got it: not those for whom the handout's cells drew another figure."""
    mark = current(model, question)
    if is_open(model, question) or (mark.basis, mark.version) != (seen.basis, seen.version):
        raise UserError("This answer or its mark has changed, so no other was marked.")
    figures = _images(book, model, question)
    same = [current(e, question) for e in twins if _images(book, e, question) == figures]
    given = {"points": mark.points, "rubric": mark.rubric, "text": mark.text}
    return len(record(book, [replace(each, **given) for each in same], who))


def _stamp(entry: Entry, question: Question) -> str | None:
    return entry.summary.answers.get(question.id) if entry.summary else None


def _is_untouched(entry: Entry, question: Question) -> bool:
    mark = entry.marks.get(question.id)
    return mark is None or (mark.points is None and not mark.text)


def _images(book: Gradebook, entry: Entry, question: Question) -> list[str]:
    assert entry.attempt
    if (result := book.result(entry.attempt.id)) is None:
        return []
    return [i.base64 for i in Answer.of(question.id, result, book.work(entry.attempt.id)).images]
