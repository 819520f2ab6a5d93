"""Save what staff change, and show how a comment will look."""

from flask import Blueprint, Response, g

from ...errors import UserError
from ...gradebook.marking import Change, record
from ..outputs import write_outputs
from ..prose import comment_html
from .replies import as_json, body

routes = Blueprint("saving", __name__)


@routes.post("/save")
def save() -> Response:
    saved = record(g.book, body(list[Change]), g.who)
    return as_json({"saved": saved, "warning": publish()})


@routes.post("/preview")
def preview() -> Response:
    return as_json(comment_html(body(str).strip()))


def publish() -> str:
    """Update the files under OUT. The marks are saved by now, so a failure is only a warning."""
    try:
        write_outputs(g.book, g.grades.of)
    except UserError as error:
        return str(error)
    return ""
