"""`autograder grade`: grade what has changed, and write the outputs."""

import sys
from pathlib import Path

import click

from .options import (
    PATH,
    assignment_option,
    course_option,
    jobs_option,
    scheduler_option,
    trust_option,
)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option(
    "-o",
    "--output",
    "out",
    type=PATH,
    metavar="OUT",
    required=True,
    help="The folder for the results.",
)
@jobs_option
@click.option(
    "--roster",
    type=PATH,
    metavar="FILE",
    help="The LMS's gradebook export, or a list. It is remembered.",
)
@scheduler_option
@trust_option
@course_option
@assignment_option
def grade(
    paths: tuple[Path, ...],
    out: Path,
    jobs: int | None,
    roster: Path | None,
    scheduler: str | None,
    trust: bool,
    course: Path | None,
    assignment: str | None,
) -> None:
    """Grade notebooks, folders or an LMS's download.

    Run it again at any time: it does only what has changed.
    """
    from ..course.any_assignment import load_any
    from ..course.submitted import refuse_if_foreign
    from ..gradebook.adoption import adopt, read_course
    from ..gradebook.arrivals import needs_grading, register
    from ..gradebook.class_grades import class_grades
    from ..gradebook.database import FILE
    from ..gradebook.flags import Kind
    from ..gradebook.store import Gradebook
    from ..gradebook.worksheet import keep_roster
    from ..intake.roster import read_roster
    from .batch import grade_and_report, sole_grader

    # Falling back on the bundled course would regrade a class by checks that are not its own.
    chosen = None
    if not course and not Path("otter_config.json").exists() and (out / FILE).exists():
        with Gradebook(out, create=True) as book:
            chosen = None if book.is_new else read_course(book, None, assignment)
    chosen = chosen or load_any(course, assignment)
    people = read_roster(roster) if roster else None
    ours = [out, roster] if roster else [out]
    submissions = chosen.find_submissions(paths, ours)

    with sole_grader(out, create=True) as book:
        before = None if book.is_new else class_grades(book)
        # Loose files may be anything. But none may push aside work that is this assignment's.
        has_own_work = before and any(r.scores and not r.has(Kind.MISFIT) for r in before.rows)
        if has_own_work or any(submission.lms for submission in submissions):
            refuse_if_foreign(submissions, chosen)
        with book.transaction():
            setup = adopt(book, chosen)
            if people:
                keep_roster(book, people)
            book.note_downloads(paths)
            given = register(book, submissions)
            attempts = {a.id: a for entry in book.entries() for a in entry.attempts}
        needed = [s for s in given if needs_grading(setup, attempts[s.attempt], trust=trust)]
        status = grade_and_report(
            book,
            setup,
            chosen,
            needed,
            unchanged=len(given) - len(needed),
            before=before,
            jobs=jobs,
            trust=trust,
            secrets=paths,
            scheduler=scheduler,
        )
    sys.exit(status)
