"""Marking one written question: hand out its answers, one at a time and without names."""

from typing import Annotated

import msgspec
from flask import Blueprint, Response, abort, g, request
from msgspec import Meta, Struct
from msgspec.structs import replace

from ...course.model import Question
from ...errors import UserError
from ...gradebook.answers import Answer
from ...gradebook.claims import Claims, is_open
from ...gradebook.class_grades import ClassGrades
from ...gradebook.marking import Change, current, marked_answer, record
from ...gradebook.records import Entry, stamp
from ...gradebook.twins import copy_mark, unmarked_twins
from ..notebook_view import notebook_view
from .replies import NUMBER, as_json, body, entry_numbered, page
from .saving import publish

routes = Blueprint("answers", __name__)


class _Tab(Struct):
    tab: Annotated[str, Meta(max_length=64)]
    section: str = ""


class _Opening(_Tab):
    number: int | None = None  # None asks for the next that nobody has
    seen: list[int] = []  # least recently first; these come round again only after all the others
    unsaved: list[int] = []
    take_over: bool = False
    names: bool = False
    notebook: bool = False


class _Copying(_Tab, kw_only=True):
    mark: Change


def markable(now: ClassGrades, section: str) -> list[Entry]:
    rows = (row for row in now.rows if section in ("", row.person.section))
    return list({r.entry.number: r.entry for r in rows if r.entry and r.entry.is_graded}.values())


def _question(key: str) -> Question:
    written: dict[str, Question] = {q.id: q for q in g.book.setup.questions if q.written}
    return written.get(key) or abort(404)


def _shuffled(key: str, section: str) -> list[Entry]:
    """The order must not tell the name."""
    return sorted(markable(g.grades.of(g.book), section), key=lambda e: stamp(key, e.number))


@routes.get("/mark/<key>")
def marking(key: str) -> str:
    question, section = _question(key), request.args.get("section", "")
    # In order of first use, which never changes, so that each keeps its key.
    own: dict[str, None] = {}
    others: dict[str, None] = {}
    for mark in g.book.finished_marks(key):
        lines = filter(None, map(str.strip, mark.text.split("\n")))
        (own if mark.who == g.who else others).update(dict.fromkeys(lines))
    state = {
        "question": question,
        "who": g.who,
        "section": section,
        "order": [entry.number for entry in _shuffled(key, section)],
        "own": list(own),
        "others": list(others),
    }
    return page("mark.html", question=question, section=section, state=msgspec.to_builtins(state))


@routes.post("/mark/<key>/open")
def open_answer(key: str) -> Response:
    question, asked = _question(key), body(_Opening)
    entries = _shuffled(key, asked.section)
    claims = Claims(g.book, question, asked.tab, g.who)
    with g.book.transaction(durable=False):
        taken, number = claims.of_others(), asked.number
        if number is None:
            number = claims.first_free(
                _in_turn([e for e in entries if is_open(e, question)], asked)
            )
        if number is not None and all(entry.number != number for entry in entries):
            raise UserError("This submission is no longer there to mark. Reload the page.")
        holder = "" if number is None or asked.take_over else taken.get(number, "")
        if number is not None and not holder:
            claims.take(number)
    left = [entry.number for entry in entries if is_open(entry, question)]
    answer, twins = None, []
    if number is not None:
        answer = _answer(question, number, asked.names, asked.notebook)
        twins = unmarked_twins(entry_numbered(number), entries, question, taken)
    busy = sorted({taken[each] for each in left if each in taken})
    state = {"holder": holder, "left": left, "busy": busy, "twins": len(twins)}
    return as_json({"answer": answer, **state})


def _in_turn(entries: list[Entry], asked: _Opening) -> list[int]:
    recency = {number: position for position, number in enumerate(asked.seen)}
    numbers = [entry.number for entry in entries if entry.number not in asked.unsaved]
    return sorted(numbers, key=lambda number: recency.get(number, -1))


@routes.post("/mark/<key>/close")
def close(key: str) -> Response:
    Claims(g.book, _question(key), body(_Tab).tab, g.who).release()
    return as_json({})


@routes.post("/mark/<key>/blanks")
def zero_the_blanks(key: str) -> Response:
    question, asked = _question(key), body(_Tab)
    with g.book.transaction():
        taken = Claims(g.book, question, asked.tab, g.who).of_others()
        blanks = [
            current(entry, question)
            for entry in _shuffled(key, asked.section)
            if entry.summary and entry.summary.answers.get(key) == "" and entry.number not in taken
        ]
        record(
            g.book, [replace(m, points=0, changed=False) for m in blanks if m.points is None], g.who
        )
    return as_json({"warning": publish()})


@routes.post("/mark/<key>/twins")
def mark_the_twins(key: str) -> Response:
    question, asked = _question(key), body(_Copying)
    with g.book.transaction():
        taken = Claims(g.book, question, asked.tab, g.who).of_others()
        model = entry_numbered(asked.mark.number)
        twins = unmarked_twins(model, _shuffled(key, asked.section), question, taken)
        marked = copy_mark(g.book, model, asked.mark, twins, question, g.who)
    warning = publish()
    if marked < len(twins):
        warning += (
            f" {len(twins) - marked} with the same text have other figures, and stay unmarked."
        )
    return as_json({"marked": marked, "warning": warning.strip()})


@routes.get(f"/mark/<key>/{NUMBER}")
def one_answer(key: str, number: int) -> Response:
    options = "names" in request.args, "notebook" in request.args
    return as_json(_answer(_question(key), number, *options))


def _answer(question: Question, number: int, names: bool, notebook: bool) -> dict[str, object]:
    with g.book.transaction(write=False):
        entry = entry_numbered(number)
        result = entry.attempt and entry.is_graded and g.book.result(entry.attempt.id)
        if not (entry.attempt and result):
            raise UserError("This submission has no result to mark. Run `autograder regrade`.")
        work = g.book.work(entry.attempt.id)
        answer, whole = Answer.of(question.id, result, work), None
        if answer.text is None or notebook:
            whole = notebook_view(work, g.template)
        earlier = marked_answer(g.book, entry, question)
    shown = {"answer": answer, "earlier": earlier, "whole": whole}
    return {
        "html": page("answer.html", number=number, attempt=entry.attempt, **shown),
        "mark": current(entry, question),
        "name": (entry.submission.name or entry.student) if names else "",
    }
