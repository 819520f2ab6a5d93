"""What `grade` and `regrade` share: grade attempts into a gradebook, and say how it went."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..course.any_assignment import AnyAssignment
from ..gradebook.arrivals import only_edits_outdate
from ..gradebook.class_grades import ClassGrades
from ..gradebook.database import GRADES
from ..gradebook.flags import Kind, describe
from ..gradebook.locks import locked
from ..gradebook.movement import movements
from ..gradebook.records import Setup
from ..gradebook.store import Gradebook
from ..intake.submission import Submission
from ..reports.outputs import REPORT, write_outputs
from .options import INTERRUPTED, cores

if TYPE_CHECKING:
    from ..grading.job import Earlier

_UNFINISHED = {Kind.UNGRADED, Kind.DAMAGED, Kind.STALE, Kind.GRADER_ERROR}


@contextmanager
def sole_grader(out: Path, *, create: bool = False) -> Iterator[Gradebook]:
    def waiting() -> None:
        click.echo(f"Waiting for another run on {out} to end.", err=True)

    with Gradebook(out, create=create) as book, locked(out / ".grade.lock", waiting):
        yield book


def _earlier(book: Gradebook, setup: Setup) -> dict[int, "Earlier"]:
    from ..grading.job import Earlier

    return {
        attempt.id: Earlier(packed, changed)
        for entry in book.entries()
        for attempt in entry.attempts
        if (changed := only_edits_outdate(setup, attempt))
        and (packed := book.packed_result(attempt.id))
    }


def grade_and_report(
    book: Gradebook,
    setup: Setup,
    assignment: AnyAssignment,
    needed: Sequence[Submission],
    *,
    unchanged: int,
    before: ClassGrades | None,
    jobs: int | None,
    trust: bool,
    secrets: Sequence[Path],
    scheduler: str | None,
    afresh: bool = False,
) -> int:
    """Returns the exit status. With `afresh`, no part of an earlier result is kept."""
    done, interrupted = set[int](), False

    def before_hints(count: int) -> None:
        write_outputs(book)
        click.echo(f"\nThe grades are in {book.out}. Looking for hints for {count}.", err=True)

    try:
        if needed:
            from ..grading.batch import grade_batch

            if (book.out / GRADES).exists():  # a killed run must leave no old grade looking current
                write_outputs(book)
            results = grade_batch(
                assignment,
                needed,
                jobs=jobs or cores(),
                trust=trust,
                secrets=[*secrets, book.out],
                scheduler=scheduler,
                before_hints=before_hints,
                earlier=None if afresh else _earlier(book, setup),
            )
            # This bar has no thread, which matters since workers are forked.
            bar = click.progressbar(
                length=len(needed), label="Grading", show_pos=True, file=sys.stderr
            )
            with closing(results), bar:
                for submission, work, result in results:
                    if submission.attempt in done:
                        book.add_hints(setup, submission.attempt, result, trust)
                    else:
                        book.save(setup, submission.attempt, work, result, trust)
                        done.add(submission.attempt)
                        bar.update(1)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        now = write_outputs(book)

    if interrupted:
        click.echo("Stopped. What was graded is kept; the same command goes on from there.")
    for line in movements(before, now) if before else ():
        click.echo(line)
    counts = Counter(row.status for row in now.rows)
    statuses = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    click.echo(f"{setup.title}: {statuses} ({len(done)} done now, {unchanged} unchanged).")
    for kind, some in now.flags.items():
        click.echo(f"  {describe(some)}")
        if kind in _UNFINISHED:
            click.echo(f"    {kind.advice}")
    click.echo(f"Report: {book.out / REPORT}")
    if interrupted:
        return INTERRUPTED
    return 1 if _UNFINISHED & now.flags.keys() else 0
