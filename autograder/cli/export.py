"""`autograder export`: write final grades into a file that the LMS imports."""

from pathlib import Path

import click

from ..errors import UserError
from .options import (
    PATH,
    moved_course_option,
)

_LMSS = ("canvas", "moodle", "blackboard", "brightspace")


@click.command()
@click.argument("out", type=PATH)
@click.option("--to", type=click.Choice(_LMSS, case_sensitive=False), required=True)
@click.option(
    "--roster",
    type=PATH,
    metavar="FILE",
    required=True,
    help="The LMS's own export of its gradebook.",
)
@click.option(
    "-o",
    "--output",
    "destination",
    type=PATH,
    metavar="CSV",
    required=True,
    help="The file to write.",
)
@click.option("--column", help="The heading of the assignment's column in the roster.")
@click.option("--allow-unmarked", is_flag=True, help="Export what is marked so far.")
@moved_course_option
def export(
    out: Path,
    to: str,
    roster: Path,
    destination: Path,
    column: str | None,
    allow_unmarked: bool,
    course: Path | None,
) -> None:
    """Write the final grades as a file for the LMS to import.

    OUT is the folder that `autograder grade` wrote.
    """
    from ..gradebook.class_grades import class_grades
    from ..gradebook.export import write_upload
    from ..gradebook.flags import Kind, describe
    from ..gradebook.release import final_grades, penalties
    from ..gradebook.rows import full_marks
    from ..gradebook.store import FILE, Gradebook
    from ..intake.roster import read_roster
    from ..reports.outputs import GRADES, REPORT, write_outputs

    if destination.resolve() in [(out / name).resolve() for name in (FILE, GRADES, REPORT)]:
        raise UserError(f"{destination} is one of the autograder's own files. Choose another name.")
    with Gradebook(out) as book:
        book.adopt(book.read_course(course))
        people = read_roster(roster)
        before, now = write_outputs(book), class_grades(book, people)
        upload = write_upload(
            to,
            roster,
            final_grades(now, allow_unmarked=allow_unmarked),
            title=now.setup.title,
            name=now.setup.name,
            maximum=full_marks(now.setup),
            column=column,
            destination=destination,
        )
        if penalties(before) != penalties(now):  # Moodle's worksheet says when work came in
            book.keep_roster(people)
            write_outputs(book)
            click.echo(f"This roster changed some late penalties, so {out} is updated to agree.")
    click.echo(
        f"Wrote {destination}, column {upload.column!r}: "
        f"{upload.written} given a grade, {upload.kept} left as they were."
    )
    for note in upload.notes:
        click.echo(f"  {note}")
    for kind, some in now.flags.items():
        if kind is not Kind.INTAKE:
            click.echo(f"  {describe(some)}")
