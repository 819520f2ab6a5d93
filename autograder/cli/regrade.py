"""`autograder regrade`: grade again from the stored work."""

import sys
from pathlib import Path

import click

from .options import PATH, jobs_option, moved_course_option, scheduler_option, trust_option


@click.command()
@click.argument("out", type=PATH)
@click.option(
    "--all",
    "everyone",
    is_flag=True,
    help="Also what is up to date, to take up reworded hints or a newer autograder.",
)
@jobs_option
@scheduler_option
@trust_option
@moved_course_option
def regrade(
    out: Path,
    everyone: bool,
    jobs: int | None,
    scheduler: str | None,
    trust: bool,
    course: Path | None,
) -> None:
    """Grade again whatever is out of date, and show who gains and who loses.

    OUT is the folder that `autograder grade` wrote. It holds the work, so no download is needed.
    """
    from msgspec.structs import replace

    from ..gradebook.adoption import adopt, read_course
    from ..gradebook.arrivals import needs_grading
    from ..gradebook.class_grades import class_grades
    from .batch import grade_and_report, sole_grader

    with sole_grader(out) as book:
        assignment, before = read_course(book, course), class_grades(book)
        setup = adopt(book, assignment)
        attempts = [attempt for entry in book.entries() for attempt in entry.attempts]
        needed = []
        for attempt in attempts:
            unscored = attempt.points is None  # time may have run out on a busy machine
            wanted = everyone or unscored or needs_grading(setup, attempt, trust=trust)
            if wanted and (work := book.packed_work(attempt.id)):
                needed.append(replace(attempt.submission, attempt=attempt.id, stored=work))
        if not needed:
            click.echo("Nothing that is stored needs grading again.")
        status = grade_and_report(
            book,
            setup,
            assignment,
            needed,
            unchanged=len(attempts) - len(needed),
            before=before,
            jobs=jobs,
            trust=trust,
            secrets=book.downloads,
            scheduler=scheduler,
            afresh=everyone,
        )
    sys.exit(status)
