"""The commands for an assignment's author: `init`, `new`, `verify` and `build`."""

import os
import sys
from pathlib import Path

import click

from ..errors import UserError
from .options import (
    PATH,
    assignment_option,
    cores,
    course_option,
    trust_option,
)


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> None:
    """Copy the bundled course, for editing."""
    from ..publish.scaffold import copy_course

    copy_course(folder)
    print(f"Made a course in {folder}. In it, try `autograder verify` and `autograder build`.")


@click.command()
@click.argument("name")
@click.option("--course", type=PATH, metavar="DIR", default=".", help="Default: this folder.")
def new(name: str, course: Path) -> None:
    """Add a small, working assignment to a course."""
    from ..course.assignment import find_course
    from ..publish.scaffold import add_assignment

    # Never the bundled course: work written there would be lost with the installation.
    folders = add_assignment(find_course(course), name)
    print(f"Wrote {' and '.join(map(os.path.relpath, folders))}.")
    print(f"Edit them, then run `autograder verify --assignment {name}`.")


@click.command()
@course_option
@assignment_option
@click.option("--question", metavar="ID", multiple=True, help="Try only this question's mistakes.")
@click.option("--seeds", type=click.IntRange(1), metavar="N", default=1, help="Try N seeds in all.")
@trust_option
def verify(
    course: Path | None, assignment: str | None, question: tuple[str, ...], seeds: int, trust: bool
) -> None:
    """Prove that the checks are fair.

    Grades the solution, the blank, each right style and each known mistake.
    """
    from ..course.any_assignment import is_ours
    from ..course.assignment import Assignment, load_assignments
    from ..publish.verify import verify as prove

    if course and not is_ours(course):
        from ..course.imported.find import load_imported
        from ..publish.verify_imported import verify_imported

        faults, remarks = verify_imported(load_imported(course, assignment), trust)
        print(*faults, *remarks, sep="\n")
        sys.exit(bool(faults))
    assignments = load_assignments(course, assignment)
    for unknown in set(question) - {q.id for each in assignments for q in each.questions}:
        raise UserError(f"There is no question `{unknown}`.")
    faulty = False
    for each in assignments:
        for seed in range(each.seed, each.seed + seeds):
            reseeded = Assignment(each.root, each.name, seed=seed % 2**32)
            found = prove(reseeded, question, cores(), trust)
            public = found.mistakes - len(found.missed_publicly)
            outcome = f"{len(found.faults)} faults" if found.faults else "all as they should be"
            summary = (
                f"{each.name}, seed {seed}: solution, blank, {found.styles} right styles and "
                f"{found.mistakes} known mistakes ({public} caught by public checks): {outcome}"
            )
            print(*found.faults, summary, sep="\n", flush=True)
            faulty |= bool(found.faults)
    sys.exit(faulty)


@click.command()
@click.option("-o", "--output", type=PATH, metavar="DIR", default="dist", show_default=True)
@course_option
@assignment_option
def build(output: Path, course: Path | None, assignment: str | None) -> None:
    """Write the handout, Otter's bundle and the solved notebook.

    Also refreshes the template under assignments/.
    """
    from ..course.assignment import load_assignments
    from ..publish.build import build as write

    for each in load_assignments(course, assignment):
        print(*map(os.path.relpath, write(each, output)), sep="\n")
    print("Give students handout.zip alone: the other two hold the solutions.")
