"""`autograder check`."""

import sys
from pathlib import Path

import click

from ..errors import UserError
from .options import (
    PATH,
    assignment_option,
    course_option,
    trust_option,
)


@click.command()
@click.argument("notebook", type=PATH)
@course_option
@assignment_option
@trust_option
def check(notebook: Path, course: Path | None, assignment: str | None, trust: bool) -> None:
    """Run the public checks on one notebook, as its student would.

    NOTEBOOK may also be a script, or one student's zip or folder. Exits with 1 if a check fails.
    """
    from ..course.any_assignment import load_any
    from ..course.assignment import Assignment
    from ..course.submitted import read_one
    from ..grading.session import open_launcher, prove_private

    chosen = load_any(course, assignment)
    work = read_one(notebook, chosen)
    if not isinstance(chosen, Assignment):
        raise UserError("Students of Otter and nbgrader keep their own self-checks. Use `grade`.")
    with open_launcher(chosen, trust) as launcher:
        from dataclasses import replace

        from ..grading.reference import Reference
        from ..sandbox.boot import sandbox_for
        from ..student.report import check_fresh

        exercises = [replace(each, cases=each.public) for each in Reference(chosen).exercises]
        prove_private(launcher, chosen, [notebook])
        sandbox = sandbox_for(launcher, work, chosen.rules, chosen.provided_files)
        report = check_fresh(work, sandbox, exercises, chosen.questions, chosen.template)
    print(report)
    sys.exit(not report.passed_all)
