"""`autograder grade`: grade what has changed, and write the outputs."""

import os
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from .options import AssignmentOption, CourseOption, TrustOption

if TYPE_CHECKING:
    from ..gradebook.standing import Standing

_INTERRUPTED = 130  # the shell's status for Ctrl-C
_REDRAW_SECONDS = 0.2


def grade(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Notebooks, folders, or an LMS's download."),
    ],
    out: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The folder for the results.")
    ],
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="How many at once; one per core.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(help="The LMS's gradebook export, or a list. It is remembered.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    trust: TrustOption = False,
    course: CourseOption = None,
    assignment: AssignmentOption = None,
) -> None:
    """Grade submissions into OUT. Run it again at any time: it does only what has changed."""
    from ..course.assignment import load_assignment
    from ..gradebook.concerns import Kind
    from ..gradebook.locks import locked
    from ..gradebook.store import FILE, Gradebook
    from ..intake.discover import discover
    from ..intake.roster import read_roster
    from ..reports.publish import GRADES, REPORT, publish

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
        typer.echo(f"Waiting for another run on {out} to end.", err=True)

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
                    publish(book)
                results = grade_batch(
                    chosen,
                    needed,
                    jobs=jobs or _cores(),
                    trust=trust,
                    secrets=[*paths, out],
                    scheduler=scheduler,
                )
                with closing(results), closing(_progress(len(needed))) as bar:
                    next(bar)
                    for submission, work, result in results:
                        book.save(setup, submission, work, result, trust)
                        done += 1
                        next(bar)
        except KeyboardInterrupt:
            interrupted = True
        finally:
            now = publish(book)

    if interrupted:
        typer.echo("Stopped. What was graded is kept; the same command goes on from there.")
    _summarise(now, done, len(submissions) - len(needed))
    typer.echo(f"Report: {out / REPORT}")
    if interrupted:
        raise typer.Exit(_INTERRUPTED)
    if now.concerns.keys() & {Kind.GRADER_ERROR, Kind.STALE}:
        raise typer.Exit(1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _progress(count: int) -> Generator[None, None, None]:
    """Show a bar that moves on with each `next`. It has no thread, since workers are forked."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task, drawn = bar.add_task("Grading", total=count), monotonic()
        while True:
            yield
            bar.advance(task)
            if monotonic() - drawn > _REDRAW_SECONDS:
                bar.refresh()
                drawn = monotonic()


def _summarise(now: "Standing", done: int, unchanged: int) -> None:
    from ..gradebook.concerns import describe

    counts = Counter("out of date" if row.stale else row.status for row in now.rows)
    statuses = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    typer.echo(f"{now.setup.title}: {statuses} ({done} done now, {unchanged} unchanged).")
    for some in now.concerns.values():
        typer.echo(f"  {describe(some)}")
