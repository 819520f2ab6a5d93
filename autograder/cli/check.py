"""`autograder check`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import AssignmentOption, CourseOption, TrustOption


def check(
    notebook: Annotated[
        Path, typer.Argument(help="One student's notebook, script, zip or folder.")
    ],
    course: CourseOption = None,
    assignment: AssignmentOption = None,
    trust: TrustOption = False,
) -> None:
    """Run the public checks on a fresh run of a notebook, as its student would."""
    from ..course.assignment import load_assignment
    from ..grading.pool import read_one
    from ..grading.session import open_launcher, prove_private

    chosen = load_assignment(course, assignment)
    work = read_one(notebook, chosen)
    with open_launcher(chosen, trust) as launcher:
        from dataclasses import replace

        from ..grading.reference import Reference
        from ..sandbox.boot import sandbox_for
        from ..student.report import check_fresh

        exercises = [
            replace(each, cases=each.public, script=lambda case: None)
            for each in Reference(chosen).exercises
        ]
        prove_private(launcher, chosen, [notebook])
        sandbox = sandbox_for(launcher, work, chosen.rules, chosen.provided_files)
        report = check_fresh(work, sandbox, exercises, chosen.questions, chosen.template)
    print(report)
    raise typer.Exit(not report.passed_all)
