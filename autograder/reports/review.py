"""The marking site. Every address starts with a secret token; there are no cookies to ride on."""

import hmac
import re
import sqlite3
from pathlib import Path

import msgspec
from flask import Blueprint, Flask, Response, abort, g, request, url_for
from werkzeug.exceptions import HTTPException

from ..course.model import Question
from ..errors import UserError
from ..gradebook.class_grades import class_grades
from ..gradebook.marking import Change, Conflict, current, record
from ..gradebook.records import Entry, Item, stamp
from ..gradebook.rows import full_marks
from ..gradebook.store import Gradebook
from ..results import Status
from .feedback import feedback_page
from .notebook_view import defining, notebook_view, parts
from .outputs import write_outputs
from .rendering import render, style
from .report import figures

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, for an SSH tunnel
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_pages = Blueprint("review", __name__, static_folder="static")


def create_app(out: Path, token: str, who: str, template: frozenset[str] = frozenset()) -> Flask:
    """`template` is the text of the blank notebook's cells, which a marker need not read."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 8 * 2**20
    app.register_blueprint(_pages, url_prefix=f"/{token}")

    @app.before_request
    def admit() -> None:
        given = request.path.split("/")[1]
        if not (
            _LOOPBACK.fullmatch(request.host)  # another name is a site that points itself at us
            and request.origin in (None, f"http://{request.host}")
            and hmac.compare_digest(given.encode(), token.encode())
        ):
            abort(403, "Open the whole address that `autograder review` printed.")
        g.book, g.who, g.template = Gradebook(out), who, template

    @app.teardown_request
    def close(_: BaseException | None) -> None:
        if "book" in g:
            g.book.close()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


@_pages.app_errorhandler(HTTPException)
@_pages.app_errorhandler(UserError)
@_pages.app_errorhandler(msgspec.DecodeError)
@_pages.app_errorhandler(sqlite3.OperationalError)
def _refuse(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    status = 503 if isinstance(error, sqlite3.Error) else 409 if type(error) is Conflict else 400
    return Response(str(error), status, mimetype="text/plain")


def _page(template: str, **values: object) -> str:
    return render(template, home=url_for(".overview"), **({"setup": g.book.setup} | values))


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")


def _question(key: str) -> Question:
    written: dict[str, Question] = {q.id: q for q in g.book.setup.questions if q.written}
    return written.get(key) or abort(404)


def _entry(number: int) -> Entry:
    entries: list[Entry] = g.book.entries(number)
    return entries[0] if entries else abort(404)


def _markable(entry: Entry) -> bool:
    graded = entry.summary is not None and entry.summary.status is Status.GRADED
    return graded and not entry.stale and not entry.said(Item.LEFT_OUT)


@_pages.get("/style.css")
def stylesheet() -> Response:
    return Response(style("page", "report", "review"), mimetype="text/css")


@_pages.get("/")
def overview() -> str:
    now = class_grades(g.book)
    entries = {row.entry.number: row.entry for row in now.rows if row.entry}
    marks = [
        (q, [current(entry, q) for entry in entries.values() if _markable(entry)])
        for q in now.setup.questions
        if q.written
    ]
    progress = [
        (q, sum(mark.points is not None and not mark.changed for mark in some), len(some))
        for q, some in marks
    ]
    return _page("overview.html", progress=progress, flags=now.flags)


@_pages.get("/class")
def students() -> str:
    now = class_grades(g.book)
    owners = [(e.submission.student, e) for e in now.left_out]
    owners += [(row.student, row.entry) for row in now.rows if row.entry]
    links = {name: f"student/{entry.number}" for name, entry in owners}
    return _page("report.html", **(figures(now) | {"links": links}))


@_pages.get("/mark/<key>")
def mark(key: str) -> str:
    question = _question(key)
    entries = [entry for entry in g.book.entries() if _markable(entry)]
    entries.sort(key=lambda entry: stamp(key, entry.number))  # the order must not tell the name
    answers = [
        {"mark": current(entry, question), "blank": entry.summary.answers.get(key) == ""}
        for entry in entries
    ]
    state = {"question": question, "answers": answers}
    return _page("mark.html", question=question, state=msgspec.to_builtins(state))


@_pages.get("/mark/<key>/<int(max=1000000000):number>")
def answer(key: str, number: int) -> Response:
    with g.book.transaction(write=False):
        question, entry = _question(key), _entry(number)
        if not _markable(entry):
            raise Conflict("This submission has changed. Reload the page.")
        result, work = g.book.details(number)
    text = result.answers.get(key)
    whole = notebook_view(work, g.template) if text is None or "notebook" in request.args else None
    given = entry.submission
    return _json(
        {
            "html": _page("answer.html", text=text, whole=whole, number=number),
            "mark": current(entry, question),
            "name": (given.name or given.student) if "names" in request.args else "",
        }
    )


@_pages.get("/student/<int(max=1000000000):number>")
def student(number: int) -> str:
    with g.book.transaction(write=False):
        entry, now = _entry(number), class_grades(g.book)
        result, work = g.book.details(number) if not entry.stale else (None, None)
    shown, cut = notebook_view(work, g.template)
    questions = now.setup.questions
    return _page(
        "student.html",
        entry=entry,
        rows=[row for row in now.rows if row.entry and row.entry.number == number],
        result=result,
        results={q.id: q for q in result.questions} if result else {},
        whole=(shown, cut),
        number=number,
        places={name: defining(shown, name) for q in questions for name in q.names},
        marks={m.item: m for m in (current(entry, item) for item in (*questions, *Item))},
        maximum=full_marks(now.setup),
        history=g.book.history(number),
    )


@_pages.get("/student/<int(max=1000000000):number>/feedback")
def feedback(number: int) -> str:
    now = class_grades(g.book)
    rows = [row for row in now.rows if row.page and row.entry and row.entry.number == number]
    return feedback_page(g.book, now.setup, rows[0]) if rows else abort(404)


@_pages.get("/student/<int(max=1000000000):number>/text")
def text(number: int) -> Response:
    work = (not _entry(number).stale and g.book.details(number)[1]) or abort(404)
    return Response([f"# {p.label}\n{p.source}\n\n" for p in parts(work)], mimetype="text/plain")


@_pages.post("/save")
def save() -> Response:
    if not request.is_json:  # a form on another site cannot send this type
        abort(415)
    saved = record(g.book, msgspec.json.decode(request.get_data(), type=list[Change]), g.who)
    try:
        write_outputs(g.book)
    except UserError as error:
        return _json({"saved": saved, "warning": str(error)})
    return _json({"saved": saved, "warning": ""})
