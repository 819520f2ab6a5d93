"""Set up everything that grading needs, once, and take it down again."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Union

from ..course.any_assignment import AnyAssignment
from ..course.assignment import Assignment, bundled_courses
from ..machine import require_room_to_grade
from ..sandbox.confined import ConfinedLauncher
from ..sandbox.probe import probe
from ..sandbox.supervisor import Launcher
from ..sandbox.supplies import supplies_from
from ..sandbox.unconfined import UnconfinedLauncher

if TYPE_CHECKING:
    from .grader import WorkGrader
    from .imported.grader import ImportedGrader

AnyGrader = Union["WorkGrader", "ImportedGrader"]


def open_launcher(assignment: AnyAssignment, trust: bool, jobs: int = 1) -> closing[Launcher]:
    sandboxes = jobs if isinstance(assignment, Assignment) else 2 * jobs
    require_room_to_grade(assignment.limits, sandboxes)
    provided = assignment.provided_files
    supplies = supplies_from(provided.folder, provided, assignment.preloaded)
    if trust:
        return closing(UnconfinedLauncher(assignment.limits, assignment.forbidden, supplies))
    return closing(ConfinedLauncher(assignment.limits, assignment.forbidden, supplies))


def prove_private(launcher: Launcher, assignment: AnyAssignment, secrets: Iterable[Path]) -> None:
    """Refuse to go on if a sandbox can open the course, any bundled copy of it, or `secrets`."""
    copies = [root for root in bundled_courses() if (root / "solutions" / assignment.name).exists()]
    parts = ("solutions", "tests", "dist", ".git")
    course = [root / part for root in (assignment.root, *copies) for part in parts]
    if not isinstance(assignment, Assignment):
        course = [assignment.root]
    probe(launcher, assignment.limits, [path for path in (*course, *secrets) if path.exists()])


@contextmanager
def open_grader(
    assignment: AnyAssignment, *, trust: bool, secrets: Iterable[Path] = (), jobs: int = 1
) -> Iterator[AnyGrader]:
    with open_launcher(assignment, trust, jobs) as launcher:
        if not isinstance(assignment, Assignment):
            from .imported.grader import ImportedGrader

            prove_private(launcher, assignment, secrets)
            yield ImportedGrader(assignment, launcher)
            return
        # Imported only now, so that the fork server warms up on another core meanwhile.
        from .grader import WorkGrader
        from .reference import Reference

        exercises = Reference(assignment).prepare()
        prove_private(launcher, assignment, secrets)
        yield WorkGrader(assignment, exercises, launcher)
