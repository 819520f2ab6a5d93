"""The site's front page, and the class report with links into the site."""

from urllib.parse import urlencode

from flask import Blueprint, Response, abort, g, redirect, request
from werkzeug.wrappers import Response as BaseResponse

from ...gradebook.claims import is_open
from ...gradebook.comparison import last_comparison
from ..rendering import style
from ..report import figures
from .answers import markable
from .replies import page

routes = Blueprint("overview", __name__, static_folder="../static", static_url_path="/static")


@routes.get("/style.css")
def stylesheet() -> Response:
    return Response(style("page", "report", "review"), mimetype="text/css")


@routes.get("/")
def front() -> str:
    now, section = g.grades.of(g.book), request.args.get("section", "")
    entries = markable(now, section)
    progress = [
        (question, sum(not is_open(entry, question) for entry in entries))
        for question in now.setup.questions
        if question.written
    ]
    return page(
        "overview.html",
        progress=progress,
        count=len(entries),
        section=section,
        sections=sorted({row.person.section for row in now.rows} - {""}),
        flags=now.flags,
        holds=now.holds,
        rows=now.rows,
        comparison=last_comparison(g.book),
    )


@routes.get("/class")
def report() -> str:
    now = g.grades.of(g.book)
    links = {}
    for row in now.rows:
        absent = f"absent?{urlencode({'id': row.person.key})}"
        links[row.student] = f"student/{row.entry.number}" if row.entry else absent
    links |= {entry.student: f"student/{entry.number}" for entry in now.left_out}
    return page("report.html", **(figures(g.book, now) | {"links": links}))


@routes.get("/absent")
def absent() -> BaseResponse:
    key, roster = request.args.get("id", ""), g.book.roster
    if not roster or all(person.key != key for person in roster.people):
        abort(404)
    return redirect(f"{g.home}student/{g.book.number_of(key, absent=True)}")
