"""The pages that `autograder similar` wrote, for markers who cannot open its folder."""

from flask import Blueprint, abort, g, redirect, send_from_directory
from werkzeug.wrappers import Response

from ...gradebook.comparison import FOLDER, last_comparison
from ..outputs import REPORT

routes = Blueprint("similar", __name__)


@routes.get(f"/{FOLDER}/<name>")
def similar(name: str) -> Response:
    if not last_comparison(g.book):
        abort(404, "Run `autograder similar OUT` first.")
    return send_from_directory(g.book.out / FOLDER, name)


@routes.get(f"/{REPORT}")
def report() -> Response:
    """Where those pages lead back to."""
    return redirect(f"{g.home}class")
