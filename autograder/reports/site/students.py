"""One student's page: their attempts, code and results, and the forms that change a grade."""

from datetime import UTC, datetime

from flask import Blueprint, Response, abort, g, request

from ...gradebook.answers import Answer
from ...gradebook.attempts import in_order
from ...gradebook.flags import Kind
from ...gradebook.group_comments import group_comment
from ...gradebook.marking import current, marked_answer
from ...gradebook.owners import owner_ids
from ...gradebook.records import Attempt, Entry, Item
from ...gradebook.rows import full_marks
from ..breakdown import out_of, shown_scores, steps
from ..feedback import feedback_page
from ..notebook_view import defining, notebook_view, parts
from .replies import NUMBER, entry_numbered, page

routes = Blueprint("students", __name__)


def _attempt(entry: Entry) -> Attempt | None:
    """The one that the address asks for, or else the one that counts."""
    asked = request.args.get("attempt")
    if asked is None:
        return entry.attempt
    return next((each for each in entry.attempts if str(each.id) == asked), None) or abort(404)


@routes.get(f"/student/{NUMBER}")
def student(number: int) -> str:
    with g.book.transaction(write=False):
        entry, now, roster = entry_numbered(number), g.grades.of(g.book), g.book.roster
        attempt, questions = _attempt(entry), now.setup.questions
        result = g.book.result(attempt.id) if attempt else None
        work = g.book.work(attempt.id) if attempt else None
        shown, cut = notebook_view(work, g.template)
        earlier = {q.id: marked_answer(g.book, entry, q) for q in questions if q.written}
    rows = [row for row in now.rows if row.entry and row.entry.number == number]
    return page(
        "student.html",
        entry=entry,
        number=number,
        rows=rows,
        attempt=attempt,
        attempts=[(each, _arrival(each)) for each in in_order(entry.attempts)],
        result=result,
        results={q.id: q for q in result.questions} if result else {},
        scores=shown_scores(now.setup, rows[0]) if rows else {},
        sums=[(row, steps(now.setup, row)) for row in rows],
        out_of=out_of(now.setup, rows[0]) if rows else None,
        maximum=full_marks(now.setup),
        answers={q.id: Answer.of(q.id, result, work) for q in questions if q.written and result},
        earlier_answers=earlier,
        group_comments={q.id: group_comment(entry, q) for q in questions},
        whole=(shown, cut),
        places={q.id: defining(shown, q) for q in questions},
        marks={m.item: m for m in (current(entry, item) for item in (*questions, *Item))},
        people=sorted(roster.people, key=lambda p: p.name.casefold()) if roster else [],
        owners=owner_ids(entry.said(Item.OWNER)),
        unmatched=[row for row in now.rows if row.has(Kind.UNMATCHED)],
        history=g.book.history(number),
    )


def _arrival(attempt: Attempt) -> str:
    if attempt.time:
        return f"{attempt.time:%Y-%m-%d %H:%M %Z}".strip()
    if attempt.submission.order:
        return (
            f"Canvas file {attempt.submission.order}{', late' if attempt.submission.late else ''}"
        )
    if attempt.submission.dated:
        return f"file of {datetime.fromtimestamp(attempt.submission.dated, UTC):%Y-%m-%d %H:%M} UTC"
    return "not known"


@routes.get(f"/student/{NUMBER}/feedback")
def feedback(number: int) -> str:
    now = g.grades.of(g.book)
    rows = [row for row in now.rows if row.page and row.entry and row.entry.number == number]
    return feedback_page(g.book, now.setup, rows[0]) if rows else abort(404)


@routes.get(f"/student/{NUMBER}/text")
def text(number: int) -> Response:
    attempt = _attempt(entry_numbered(number))
    work = (attempt and g.book.work(attempt.id)) or abort(404)
    return Response([f"# {p.label}\n{p.source}\n\n" for p in parts(work)], mimetype="text/plain")
