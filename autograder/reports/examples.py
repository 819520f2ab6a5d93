"""A small example of what a group of students got wrong, for staff."""

from msgspec.structs import replace

from ..gradebook.mistake_groups import Group
from ..gradebook.store import Gradebook
from ..results import Outcome, QuestionResult

_TRIED = 5  # members; what fails only in a retry has no values to show


def example(book: Gradebook, group: Group) -> QuestionResult | None:
    """One member's result, cut down to the failed check that shows the most."""
    found = []
    for entry in group.entries[:_TRIED]:
        result = book.result(entry.attempt.id) if entry.attempt else None
        for question in (q for q in (result.questions if result else ()) if q.id == group.question):
            failed = [check for check in question.checks if check.outcome is not Outcome.PASSED]
            found += [
                replace(question, checks=(check,), hint=None, fix_first=()) for check in failed
            ]
        if any(each.checks[0].detail for each in found):
            break
    return max(found, key=_shows, default=None)


def _shows(question: QuestionResult) -> tuple[bool, bool]:
    detail = question.checks[0].detail
    return detail is not None, bool(detail and detail.picture)
