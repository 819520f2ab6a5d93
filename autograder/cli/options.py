"""Options that several commands share."""

import os
from pathlib import Path

import click

INTERRUPTED = 130  # the shell's exit status for Ctrl-C
PATH = click.Path(path_type=Path)

course_option = click.option(
    "--course",
    type=PATH,
    metavar="PATH",
    help="The course, or an assignment of Otter's or nbgrader's. Default: this folder if it has "
    "otter_config.json, else the bundled course.",
)
moved_course_option = click.option(
    "--course", type=PATH, metavar="PATH", help="The course, if it has moved since grading."
)
assignment_option = click.option(
    "--assignment", metavar="NAME", help="Which assignment, if the course has several."
)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="How many at once; one per core."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster."
)
trust_option = click.option(
    "--trust-submissions",
    "trust",
    is_flag=True,
    help="Run the code without a sandbox. It can then read and change all that you can.",
)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
