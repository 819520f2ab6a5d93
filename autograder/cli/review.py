"""`autograder review`: serve the marking page to this machine alone."""

from pathlib import Path
from typing import Annotated

import typer

OutArgument = Annotated[
    Path, typer.Argument(metavar="OUT", help="The folder that `autograder grade` wrote.")
]
MovedCourseOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The course, if it has moved since grading.")
]


def review(
    out: OutArgument,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    marker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is marking. Default: your login.")
    ] = None,
    course: MovedCourseOption = None,
) -> None:
    """Mark written answers, read each student's code and results, and override grades."""
    import getpass
    import logging
    import secrets

    from werkzeug.serving import make_server

    from ..gradebook.concerns import describe
    from ..gradebook.store import Gradebook
    from ..reports.publish import publish
    from ..reports.rendering import warm_up
    from ..reports.review import create_app

    with Gradebook(out) as book:
        assignment = book.read_course(course)
        book.adopt(assignment)
        for kind, some in publish(book).concerns.items():
            if kind is kind.STALE:
                typer.echo(f"{describe(some)}. {kind.advice}", err=True)
    token = secrets.token_urlsafe(24)
    template = frozenset(cell.source.strip() for cell in assignment.template)
    app = create_app(out.resolve(), token, marker or getpass.getuser(), template)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # each request's line holds the token
    warm_up()
    server = make_server("127.0.0.1", port, app, threaded=True)
    typer.echo(f"Open http://127.0.0.1:{server.port}/{token}/")
    typer.echo("Every change is saved as you make it. Ctrl-C stops the server.")
    # While one connection stays open, SQLite does not fold its log away after every request.
    with Gradebook(out):
        server.serve_forever()
