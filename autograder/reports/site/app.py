"""Who is let in. Every address starts with a marker's secret; there are no cookies to ride on."""

import hmac
import re
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from flask import Flask, Response, abort, g, request
from werkzeug.exceptions import HTTPException

from ...errors import UserError
from ...gradebook.live_grades import LiveGrades
from ...gradebook.marking import Conflict
from ...gradebook.store import Gradebook
from . import answers, groups, overview, saving, similar, students
from .replies import as_json

MAX_REQUEST_BYTES = 8 * 2**20
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, for an SSH tunnel
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    out: Path,
    team: Mapping[str, str],
    template: frozenset[str] = frozenset(),
    origin: str = "",
    grades: LiveGrades | None = None,
) -> Flask:
    """`team` has a name for each secret, and `origin` is that of a proxy in front of the site.

    `template` is the text of the blank notebook's cells, which a marker need not read.
    """
    app = Flask(__name__, static_folder=None)
    grades = grades or LiveGrades()
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    for module in (overview, answers, students, groups, similar, saving):
        app.register_blueprint(module.routes, url_prefix="/<token>")
    for kind in (HTTPException, UserError, msgspec.DecodeError, sqlite3.OperationalError):
        app.register_error_handler(kind, _refuse)

    @app.url_value_preprocessor
    def drop_token(_: str | None, values: dict[str, Any] | None) -> None:
        if values:
            del values["token"]

    @app.before_request
    def admit() -> None:
        given = request.path.split("/")[1]
        names = [w for t, w in team.items() if hmac.compare_digest(given.encode(), t.encode())]
        if not (names and _is_from_our_page(origin)):
            abort(403, "Open the whole address that `autograder review` printed for you.")
        if request.method == "POST" and not request.is_json:  # no form on another site sends this
            abort(415)
        g.book, g.who, g.home, g.template = Gradebook(out), names[0], f"/{given}/", template
        g.grades = grades

    @app.teardown_request
    def close(_: BaseException | None) -> None:
        if "book" in g:
            g.book.close()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _is_from_our_page(public: str) -> bool:
    """Any other host's name is a site that points itself at us."""
    if _LOOPBACK.fullmatch(request.host) and request.origin in (None, f"http://{request.host}"):
        return True
    passed_on = _LOOPBACK.fullmatch(request.host) or f"https://{request.host}" == public
    return bool(public and passed_on) and request.origin in (None, public)


def _refuse(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    if isinstance(error, Conflict):
        return as_json({"message": str(error), "stored": error.stored}, 409)
    status = 503 if isinstance(error, sqlite3.Error) else 400
    return Response(str(error), status, mimetype="text/plain")
