"""`autograder grade`: grade what has changed, and write the outputs."""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import (
    INTERRUPTED,
    PATH,
    assignment_option,
    cores,
    course_option,
    trust_option,
)

if TYPE_CHECKING:
    from ..gradebook.class_grades import ClassGrades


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
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="How many at once; one per core."
)
@click.option(
    "--roster",
    type=PATH,
    metavar="FILE",
    help="The LMS's gradebook export, or a list. It is remembered.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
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
    from ..course.assignment import load_assignment
    from ..gradebook.flags import Kind
    from ..gradebook.locks import locked
    from ..gradebook.store import FILE, Gradebook
    from ..intake.discover import discover
    from ..intake.roster import read_roster
    from ..reports.outputs import GRADES, REPORT, write_outputs

    # Falling back on the bundled course would regrade a class by checks that are not its own.
    chosen = None
    if not course and not Path("otter_config.json").exists() and (out / FILE).exists():
        with Gradebook(out) as book:
            chosen = None if book.is_new else book.read_course(None, assignment)
    chosen = chosen or load_assignment(course, assignment)
    people = read_roster(roster) if roster else None
    ours = [out, roster] if roster else [out]
    submissions = discover(paths, chosen.limits, exclude=ours, assignment=chosen.name)

    def waiting() -> None:
        click.echo(f"Waiting for another run on {out} to end.", err=True)

    done, interrupted = 0, False
    with Gradebook(out, create=True) as book, locked(out / ".grade.lock", waiting):
        with book.transaction():
            setup = book.adopt(chosen)
            if people:
                book.keep_roster(people)
            needed = book.register(submissions, trust=trust)
        try:
            if needed:
                from ..grading.batch import grade_batch

                if (out / GRADES).exists():  # a killed run must leave no old grade looking current
                    write_outputs(book)
                results = grade_batch(
                    chosen,
                    needed,
                    jobs=jobs or cores(),
                    trust=trust,
                    secrets=[*paths, out],
                    scheduler=scheduler,
                )
                # This bar has no thread, which matters since workers are forked.
                bar = click.progressbar(
                    results, len(needed), "Grading", show_pos=True, file=sys.stderr
                )
                with closing(results), bar:
                    for submission, work, result in bar:
                        book.save(setup, submission, work, result, trust)
                        done += 1
        except KeyboardInterrupt:
            interrupted = True
        finally:
            now = write_outputs(book)

    if interrupted:
        click.echo("Stopped. What was graded is kept; the same command goes on from there.")
    _summarise(now, done, len(submissions) - len(needed))
    click.echo(f"Report: {out / REPORT}")
    if interrupted:
        sys.exit(INTERRUPTED)
    if now.flags.keys() & {Kind.GRADER_ERROR, Kind.STALE}:
        sys.exit(1)


def _summarise(now: "ClassGrades", done: int, unchanged: int) -> None:
    from ..gradebook.flags import describe

    counts = Counter("out of date" if row.stale else row.status for row in now.rows)
    statuses = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    click.echo(f"{now.setup.title}: {statuses} ({done} done now, {unchanged} unchanged).")
    for some in now.flags.values():
        click.echo(f"  {describe(some)}")
