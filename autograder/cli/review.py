"""`autograder review`: serve the marking site on this machine's loopback address."""

from pathlib import Path

import click

from .options import PATH, moved_course_option


@click.command()
@click.argument("out", type=PATH)
@click.option(
    "--marker",
    "markers",
    metavar="NAME",
    multiple=True,
    help="Who is marking. Repeat it to give each of a team a link. Default: your login.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Default: the one used last time, so that open pages go on working.",
)
@click.option(
    "--url", metavar="https://HOST", help="Where a proxy of yours makes the site reachable."
)
@click.option("--new-links", is_flag=True, help="Make every earlier link stop working.")
@moved_course_option
def review(
    out: Path,
    markers: tuple[str, ...],
    port: int | None,
    url: str | None,
    new_links: bool,
    course: Path | None,
) -> None:
    """Mark written answers and override grades, in a browser.

    OUT is the folder that `autograder grade` wrote.
    """
    import getpass

    from ..gradebook.adoption import adopt, read_course
    from ..gradebook.flags import Kind, describe
    from ..gradebook.live_grades import LiveGrades
    from ..gradebook.store import Gradebook
    from ..reports.outputs import write_outputs
    from ..reports.rendering import warm_up
    from ..reports.site.app import create_app
    from ..reports.site.server import links, listen, public_origin, serve

    origin = public_origin(url) if url else ""
    # While one connection stays open, SQLite does not fold its log away after every request.
    with Gradebook(out) as book:
        assignment = read_course(book, course)
        adopt(book, assignment)
        grades = LiveGrades()
        for kind, some in write_outputs(book, grades.of).flags.items():
            if kind in (Kind.UNGRADED, Kind.DAMAGED, Kind.STALE):
                click.echo(f"{describe(some)}. {kind.advice}", err=True)
        listener = listen(book, port)
        team = links(book, markers or [getpass.getuser()], renew=new_links)
        template = frozenset(cell.source.strip() for cell in assignment.template)
        app = create_app(out.resolve(), team, template, origin, grades)
        warm_up()
        local = f"http://127.0.0.1:{listener.getsockname()[1]}"
        for token, who in team.items():
            opening = f"{who}:" if len(team) > 1 else "Open"
            click.echo(f"{opening} {origin or local}/{token}/")
        if origin:
            click.echo(f"Have your proxy pass {origin} on to {local}.")
        click.echo("Every change is saved as you make it. Ctrl-C stops the server.")
        serve(app, listener)
    raise KeyboardInterrupt  # which is what ended the server
