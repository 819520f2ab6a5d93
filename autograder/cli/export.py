"""`autograder export`: write final grades into a file that the LMS imports."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError
from .review import MovedCourseOption, OutArgument


class Lms(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"


def export(
    out: OutArgument,
    to: Annotated[Lms, typer.Option(case_sensitive=False, help="The LMS.")],
    roster: Annotated[
        Path, typer.Option(metavar="FILE", help="The LMS's own export of its gradebook.")
    ],
    destination: Annotated[
        Path, typer.Option("--output", "-o", metavar="CSV", help="The file to write.")
    ],
    column: Annotated[
        str | None, typer.Option(help="The heading of the assignment's column in the roster.")
    ] = None,
    allow_unmarked: Annotated[
        bool, typer.Option("--allow-unmarked", help="Export what is marked so far.")
    ] = False,
    course: MovedCourseOption = None,
) -> None:
    """Write the final grades as a file for the LMS to import."""
    from ..gradebook.concerns import Kind, describe
    from ..gradebook.export import write_upload
    from ..gradebook.release import final_grades, penalties
    from ..gradebook.rows import full_marks
    from ..gradebook.standing import standing
    from ..gradebook.store import FILE, Gradebook
    from ..intake.roster import read_roster
    from ..reports.publish import GRADES, REPORT, publish

    if destination.resolve() in [(out / name).resolve() for name in (FILE, GRADES, REPORT)]:
        raise UserError(f"{destination} is one of the autograder's own files. Choose another name.")
    with Gradebook(out) as book:
        book.adopt(book.read_course(course))
        people = read_roster(roster)
        before, now = publish(book), standing(book, people)
        upload = write_upload(
            to.value,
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
            publish(book)
            typer.echo(f"This roster changed some late penalties, so {out} is updated to agree.")
    typer.echo(
        f"Wrote {destination}, column {upload.column!r}: "
        f"{upload.written} given a grade, {upload.kept} left as they were."
    )
    for note in upload.notes:
        typer.echo(f"  {note}")
    for kind, some in now.concerns.items():
        if kind is not Kind.INTAKE:
            typer.echo(f"  {describe(some)}")
