"""The students who made one mistake: an example, their code, and one comment for them all."""

from collections import Counter

from flask import Blueprint, Response, abort, g
from msgspec import Struct

from ...course.model import Question
from ...gradebook.group_comments import comment_on, group_comment, state_of
from ...gradebook.mistake_groups import Group, mistake_groups
from ...gradebook.records import Entry
from ..examples import example
from ..notebook_view import Part, defining, notebook_view
from .replies import NUMBER, as_json, body, page
from .saving import publish

routes = Blueprint("groups", __name__)
_SAMPLES = 3  # members whose code is shown


class _Comment(Struct):
    text: str
    seen: str


def _found(key: str, number: int) -> tuple[Question, Group]:
    """A group goes by its question and any one of its members."""
    now = g.grades.of(g.book)
    for group in mistake_groups(now.rows):
        if group.question == key and any(entry.number == number for entry in group.entries):
            return next(q for q in now.setup.questions if q.id == key), group
    return abort(404, "There is no such group now. Go back to the class, and reload it.")


@routes.get(f"/mistake/<key>/{NUMBER}")
def mistake(key: str, number: int) -> str:
    with g.book.transaction(write=False):
        question, group = _found(key, number)
        samples = [(entry, _code(entry, question)) for entry in group.entries[:_SAMPLES]]
        shown = example(g.book, group)
    comments = Counter(filter(None, (group_comment(e, question) for e in group.entries)))
    text, having = max(comments.items(), key=lambda pair: pair[1], default=("", 0))
    return page(
        "group.html",
        question=question,
        group=group,
        number=number,
        example=shown,
        samples=samples,
        text=text,
        having=having,
        seen=state_of(group.entries, question),
    )


def _code(entry: Entry, question: Question) -> list[Part]:
    shown, _ = notebook_view(g.book.work(entry.attempt.id) if entry.attempt else None, g.template)
    return [shown[position] for position in sorted(set(defining(shown, question).values()))]


@routes.post(f"/mistake/<key>/{NUMBER}")
def comment(key: str, number: int) -> Response:
    asked = body(_Comment)
    with g.book.transaction():
        question, group = _found(key, number)
        comment_on(g.book, group.entries, question, asked.text, asked.seen, g.who)
    return as_json({"warning": publish()})
