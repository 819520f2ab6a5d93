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
@click.option(
    "--feedback", type=PATH, metavar="ZIP", help="Also write the feedback pages, for bulk upload."
)
@click.option("--column", help="The heading of the assignment's column in the roster.")
@click.option("--allow-unmarked", is_flag=True, help="Export what is marked so far.")
@moved_course_option
def export(
    out: Path,
    to: str,
    roster: Path,
    destination: Path,
    feedback: Path | None,
    column: str | None,
    allow_unmarked: bool,
    course: Path | None,
) -> None:
    """Write the final grades as a file for the LMS to import.

    OUT is the folder that `autograder grade` wrote.
    """
    from ..gradebook.adoption import adopt, read_course
    from ..gradebook.database import FILE, GRADES
    from ..gradebook.export import sheet_for, write_upload
    from ..gradebook.flags import Kind, describe
    from ..gradebook.release import final_grades, grades_under
    from ..gradebook.rows import full_marks
    from ..gradebook.store import Gradebook
    from ..reports.outputs import REPORT, write_outputs

    targets = [destination, feedback] if feedback else [destination]
    for target in targets:
        if target.resolve() in [(out / name).resolve() for name in (FILE, GRADES, REPORT)]:
            raise UserError(f"{target} is one of the autograder's own files. Choose another name.")
    if feedback and feedback.resolve() in (destination.resolve(), roster.resolve()):
        raise UserError(f"{feedback} is the roster or the upload. Choose another name for the zip.")
    with Gradebook(out) as book:
        if feedback:
            from ..reports.handback import refuse_to_overwrite_work

            refuse_to_overwrite_work(feedback)
        adopt(book, read_course(book, course))
        now, remembered = grades_under(book, sheet_for(to, roster).roster(roster))
        write_outputs(book)
        if remembered:
            click.echo(f"This roster says something new, so {out} is updated to agree with it.")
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
        handed_back = []
        if feedback:
            from ..reports.handback import write_feedback

            handed_back = write_feedback(book, now, to, feedback)
    click.echo(
        f"Wrote {destination}, column {upload.column!r}: "
        f"{upload.written} given a grade, {upload.kept} left as they were."
    )
    for note in upload.notes:
        click.echo(f"  {note}")
    for kind, some in now.flags.items():
        if kind not in (Kind.INTAKE, Kind.ATTEMPTS):
            click.echo(f"  {describe(some)}")
    for line in handed_back:
        click.echo(line)
