"""Load what `--course` names, be it a course of ours or another tool's assignment."""

from pathlib import Path
from typing import TYPE_CHECKING, Union

from .assignment import Assignment, load_assignment
from .config import FILENAME

if TYPE_CHECKING:
    from .imported.assignment import Imported

AnyAssignment = Union[Assignment, "Imported"]


def is_ours(course: Path) -> bool:
    return (course / FILENAME).is_file() and not (course / "run_autograder").exists()


def load_any(course: Path | None, name: str | None) -> AnyAssignment:
    if course is None or is_ours(course):
        return load_assignment(course, name)
    from .imported.find import load_imported  # nbformat is slow to import

    return load_imported(course, name)
