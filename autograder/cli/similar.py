"""`autograder similar`: look for work that is more alike than chance explains."""

from pathlib import Path

import click

from .options import PATH, moved_course_option


@click.command()
@click.argument("out", type=PATH)
@click.argument("more", metavar="[--against PATH...]", nargs=-1, type=PATH)
@click.option(
    "--against",
    type=PATH,
    metavar="PATH...",
    multiple=True,
    help="Also compare with these: earlier terms' output folders, notebooks, .py files, or "
    "folders and zips of them.",
)
@moved_course_option
def similar(
    out: Path, more: tuple[Path, ...], against: tuple[Path, ...], course: Path | None
) -> None:
    """Find pairs that share rare code or text, for staff to read. It changes no grade.

    OUT is the folder that `autograder grade` wrote.
    """
    from ..gradebook.adoption import read_course
    from ..gradebook.comparison import keep_comparison
    from ..gradebook.flags import for_terminal
    from ..gradebook.store import Gradebook
    from ..reports.outputs import write_outputs
    from ..reports.text import how_many
    from ..similarity.files import INDEX, write_files
    from ..similarity.findings import Findings
    from ..similarity.sources import gather

    if more and not against:
        raise click.UsageError("Give one OUT. Put --against before the work to compare it with.")
    with Gradebook(out) as book:
        with gather(book, read_course(book, course), [*against, *more]) as gathered:
            findings = Findings(gathered)
            write_files(out, findings)
        keep_comparison(book, findings.comparison)  # not while reading, as others may have written
        write_outputs(book)
    for note in findings.notes:
        click.echo(for_terminal(note), err=True)
    count = len(findings.flagged)
    click.echo(f"{findings.scope}: {how_many(count, 'pair')} to read.")
    if count:
        click.echo("A flag is evidence to read, and not a finding of copying.")
    click.echo(f"Pairs: {out / INDEX}")
