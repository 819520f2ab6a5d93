"""`autograder review`: serve the marking page to this machine alone."""

from pathlib import Path

import click

from .options import (
    PATH,
    moved_course_option,
)


@click.command()
@click.argument("out", type=PATH)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", default=0, help="Default: a free one."
)
@click.option("--marker", metavar="NAME", help="Who is marking. Default: your login.")
@moved_course_option
def review(out: Path, port: int, marker: str | None, course: Path | None) -> None:
    """Mark written answers and override grades, in a browser.

    OUT is the folder that `autograder grade` wrote.
    """
    import getpass
    import logging
    import secrets

    from werkzeug.serving import make_server

    from ..gradebook.flags import describe
    from ..gradebook.store import Gradebook
    from ..reports.outputs import write_outputs
    from ..reports.rendering import warm_up
    from ..reports.review import create_app

    with Gradebook(out) as book:
        assignment = book.read_course(course)
        book.adopt(assignment)
        for kind, some in write_outputs(book).flags.items():
            if kind is kind.STALE:
                click.echo(f"{describe(some)}. {kind.advice}", err=True)
    token = secrets.token_urlsafe(24)
    template = frozenset(cell.source.strip() for cell in assignment.template)
    app = create_app(out.resolve(), token, marker or getpass.getuser(), template)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # each request's line holds the token
    warm_up()
    server = make_server("127.0.0.1", port, app, threaded=True)
    click.echo(f"Open http://127.0.0.1:{server.port}/{token}/")
    click.echo("Every change is saved as you make it. Ctrl-C stops the server.")
    # While one connection stays open, SQLite does not fold its log away after every request.
    with Gradebook(out):
        server.serve_forever()
