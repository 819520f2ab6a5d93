"""The commands for an assignment's author: `init`, `new`, `verify` and `build`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError
from .options import AssignmentOption, CourseOption, TrustOption


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Copy the bundled course, for editing."""
    from ..publish.scaffold import copy_course

    copy_course(folder)
    print(f"Made a course in {folder}. In it, try `autograder verify` and `autograder build`.")


def new(
    name: Annotated[str, typer.Argument(help="The new assignment's name.")],
    course: CourseOption = None,
) -> None:
    """Add a small, working assignment to a course."""
    from ..course.assignment import find_course
    from ..publish.scaffold import add_assignment

    # Never the bundled course: work written there would be lost with the installation.
    folders = add_assignment(find_course(course or Path()), name)
    print(f"Wrote {' and '.join(map(os.path.relpath, folders))}.")
    print(f"Edit them, then run `autograder verify --assignment {name}`.")


def verify(
    course: CourseOption = None,
    assignment: AssignmentOption = None,
    question: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Try only this question's mistakes.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Repeat with this many seeds in all.")] = 1,
    trust: TrustOption = False,
) -> None:
    """Prove the checks on the solution, the blank, each right style and each known mistake."""
    from ..course.assignment import Assignment, load_assignments
    from ..publish.verify import verify as prove

    assignments = load_assignments(course, assignment)
    for unknown in set(question or ()) - {q.id for each in assignments for q in each.questions}:
        raise UserError(f"There is no question `{unknown}`.")
    faulty = False
    for each in assignments:
        for seed in range(each.seed, each.seed + seeds):
            reseeded = Assignment(each.root, each.name, seed=seed % 2**32)
            found = prove(reseeded, question or (), os.cpu_count() or 1, trust)
            public = found.mistakes - len(found.missed_publicly)
            outcome = f"{len(found.faults)} faults" if found.faults else "all as they should be"
            summary = (
                f"{each.name}, seed {seed}: solution, blank, {found.styles} right styles and "
                f"{found.mistakes} known mistakes ({public} caught by public checks): {outcome}"
            )
            print(*found.faults, summary, sep="\n", flush=True)
            faulty |= bool(found.faults)
    raise typer.Exit(faulty)


def build(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR")] = Path("dist"),
    course: CourseOption = None,
    assignment: AssignmentOption = None,
) -> None:
    """Refresh the template, and write the handout, Otter's bundle and the solved notebook."""
    from ..course.assignment import load_assignments
    from ..publish.build import build as write

    for each in load_assignments(course, assignment):
        print(*map(os.path.relpath, write(each, output)), sep="\n")
    print("Give students handout.zip alone: the other two hold the solutions.")
